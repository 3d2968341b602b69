/* A fiber starts from a ucontext and then switches by _longjmp, which unlike swapcontext makes no system call. */
#undef _FORTIFY_SOURCE /* which takes a jump to another stack for an error */
#include "fiber.h"

#include "runtime/core/record.h"

#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

/* Weak, since the user's program may have AddressSanitizer although this library was built without. */
// NOLINTBEGIN(bugprone-reserved-identifier)
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **fake_stack, const void *bottom, size_t bytes);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *fake_stack, const void **bottom, size_t *bytes);
// NOLINTEND(bugprone-reserved-identifier)

/* Native frames are far larger than an SPU's. Only the pages that are touched cost anything. */
enum { STACK_BYTES = 8 << 20, GUARD_BYTES = 64 << 10 };

struct Fiber {
    void (*function)(void);
    char *stack;
    bool started;
    jmp_buf inside, outside;
    const void *caller_stack;
    size_t caller_bytes;
};

static Fiber *starting;

static void depart(void **fake_stack, const void *stack, size_t bytes)
{
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(fake_stack, stack, bytes);
}

static void arrive(void *fake_stack, const void **left_stack, size_t *left_bytes)
{
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(fake_stack, left_stack, left_bytes);
}

static void enter(void)
{
    Fiber *fiber = starting;
    arrive(NULL, &fiber->caller_stack, &fiber->caller_bytes);
    fiber->function();
    depart(NULL, fiber->caller_stack, fiber->caller_bytes);
    _longjmp(fiber->outside, 1);
}

Fiber *ae_fiber_new(void (*function)(void))
{
    Fiber *fiber = ae_allocate(1, sizeof *fiber);
    fiber->function = function;
    fiber->stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (fiber->stack == MAP_FAILED || mprotect(fiber->stack, GUARD_BYTES, PROT_NONE) != 0)
        ae_stop("out of memory");
    return fiber;
}

static void start(Fiber *fiber)
{
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = STACK_BYTES};
    makecontext(&context, enter, 0);
    fiber->started = true;
    starting = fiber;
    setcontext(&context);
}

void ae_fiber_resume(Fiber *fiber)
{
    void *fake_stack = NULL;
    if (!_setjmp(fiber->outside)) {
        depart(&fake_stack, fiber->stack, STACK_BYTES);
        if (!fiber->started)
            start(fiber);
        _longjmp(fiber->inside, 1);
    }
    arrive(fake_stack, NULL, NULL);
}

void ae_fiber_yield(Fiber *fiber)
{
    void *fake_stack = NULL;
    if (!_setjmp(fiber->inside)) {
        depart(&fake_stack, fiber->caller_stack, fiber->caller_bytes);
        _longjmp(fiber->outside, 1);
    }
    arrive(fake_stack, &fiber->caller_stack, &fiber->caller_bytes);
}

void ae_fiber_free(Fiber *fiber)
{
    munmap(fiber->stack, STACK_BYTES);
    free(fiber);
}

size_t ae_fiber_depth(const Fiber *fiber, const void *address)
{
    uintptr_t height = (uintptr_t)address - (uintptr_t)fiber->stack;
    return height < STACK_BYTES ? STACK_BYTES - height : 0;
}
