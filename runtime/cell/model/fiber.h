/* Stacks that take turns. They use the C library alone, so that the model builds wherever that does. */
#pragma once

#include <stddef.h>

typedef struct Fiber Fiber;

/* It starts at the first resume. Any thread may resume it, but only one at a time. */
Fiber *ae_fiber_new(void (*function)(void));
void ae_fiber_resume(Fiber *fiber);
void ae_fiber_yield(Fiber *fiber);
/* After its function has returned. */
void ae_fiber_free(Fiber *fiber);
/* How far below the top of the stack `address` lies; 0 if it is not in the stack. */
size_t ae_fiber_depth(const Fiber *fiber, const void *address);
