/* Rounding and the treatment of subnormals, which belong to a thread. */
#pragma once

#include <fenv.h>

/* On x86-64 two registers hold them, and are far quicker to exchange than the whole of a fenv_t. */
#if defined(__x86_64__)
typedef struct {
    unsigned sse;
    unsigned short x87;
} FloatControl;

static inline FloatControl get_float_control(void)
{
    FloatControl control;
    __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(control.sse), "=m"(control.x87));
    return control;
}

static inline void set_float_control(const FloatControl *control)
{
    __asm__ volatile("ldmxcsr %0; fldcw %1" : : "m"(control->sse), "m"(control->x87) : "memory");
}
#else
typedef fenv_t FloatControl;

static inline FloatControl get_float_control(void)
{
    FloatControl control;
    fegetenv(&control);
    return control;
}

static inline void set_float_control(const FloatControl *control)
{
    fesetenv(control);
}
#endif
