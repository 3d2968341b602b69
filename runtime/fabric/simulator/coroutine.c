/* Coroutines over Boost.Context's fcontext, which links from C but is no public interface: only this file knows it. */
#include "coroutine.h"

#include "memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

/* As in <boost/context/detail/fcontext.hpp>. */
typedef struct {
    void *context;
    void *data;
} Handover;
Handover jump_fcontext(void *to, void *data);
void *make_fcontext(void *stack_top, size_t bytes, void (*entry)(Handover));

/* Weak, since the user's program may have AddressSanitizer although this library was built without. */
// NOLINTBEGIN(bugprone-reserved-identifier)
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **fake_stack, const void *bottom, size_t bytes);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *fake_stack, const void **bottom, size_t *bytes);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *first, size_t bytes);
// NOLINTEND(bugprone-reserved-identifier)

/* A wafer has more stacks than the kernel allows guard pages, so each ends in a canary. That shares a page with the top
 * of the stack below, where the coroutine itself lies, so a shallow stack takes one page in all. The tops are staggered
 * over a few cache sets. The lowest part of a slab stays unused, for the first stack to overflow into. */
enum {
    CANARY_WORDS = CACHE_LINE / sizeof(uint64_t),
    PAGE = 4096,
    STAGGERS = 8,
    STRIDE = STACK_BYTES + PAGE,
    STACKS_PER_SLAB = 256,
    SLAB_BYTES = (STACKS_PER_SLAB + 1) * STRIDE,
};
static const uint64_t CANARY = 0xAEC07ECA9A21E5EDULL;

typedef struct Slab {
    struct Slab *next;
    char *memory;
} Slab;

struct Coroutine {
    void *context, *caller;
    uint64_t *bottom;
    bool started, ending;
    const void *caller_bottom;
    size_t caller_bytes;
    void (*function)(void *argument);
    void *argument;
    Coroutine *next_spare;
};
_Static_assert(sizeof(Coroutine) <= (size_t)2 * CACHE_LINE, "it would reach the next canary");

static Coroutine *take_stack(Stacks *stacks)
{
    Coroutine *coroutine = stacks->spare;
    if (coroutine) {
        stacks->spare = coroutine->next_spare;
        return coroutine;
    }
    if (!stacks->unused) {
        Slab *slab = ae_sim_allocate(sizeof *slab);
        void *memory =
            mmap(NULL, SLAB_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        *slab = (Slab){stacks->slabs, ae_sim_obtained(memory == MAP_FAILED ? NULL : memory)};
        (void)madvise(memory, SLAB_BYTES, MADV_NOHUGEPAGE);
        stacks->slabs = slab;
        stacks->unused = STACKS_PER_SLAB;
    }
    ptrdiff_t position = stacks->unused--;
    char *bottom = stacks->slabs->memory + position * STRIDE - CACHE_LINE;
    coroutine = (Coroutine *)(bottom + STRIDE - (2 + position % STAGGERS) * CACHE_LINE);
    coroutine->bottom = (uint64_t *)bottom;
    return coroutine;
}

static size_t stack_bytes(const Coroutine *coroutine)
{
    return (size_t)((const char *)coroutine - (const char *)coroutine->bottom);
}

static void arrive(Coroutine *coroutine, void *fake_stack, Handover from)
{
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(fake_stack, &coroutine->caller_bottom, &coroutine->caller_bytes);
    coroutine->caller = from.context;
}

/* Without a place for the fake stack, the sanitizer frees it. */
static Handover leave(Coroutine *coroutine, void **fake_stack)
{
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(fake_stack, coroutine->caller_bottom, coroutine->caller_bytes);
    return jump_fcontext(coroutine->caller, NULL);
}

static void enter(Handover from)
{
    Coroutine *coroutine = from.data;
    arrive(coroutine, NULL, from);
    coroutine->function(coroutine->argument);
    coroutine->ending = true;
    leave(coroutine, NULL);
}

Coroutine *ae_coroutine_new(Stacks *stacks, void (*function)(void *argument), void *argument)
{
    Coroutine *coroutine = take_stack(stacks);
    *coroutine = (Coroutine){.bottom = coroutine->bottom, .function = function, .argument = argument};
    for (int i = 0; i < CANARY_WORDS; i++)
        coroutine->bottom[i] = CANARY;
    coroutine->context = make_fcontext(coroutine, stack_bytes(coroutine), enter);
    return coroutine;
}

bool ae_coroutine_resume(Coroutine *coroutine)
{
    void *fake_stack = NULL;
    coroutine->started = true;
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(&fake_stack, coroutine->bottom, stack_bytes(coroutine));
    coroutine->context = jump_fcontext(coroutine->context, coroutine).context;
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(fake_stack, NULL, NULL);
    return !coroutine->ending;
}

/* Without reading the coroutine, which would have to wait. */
void ae_coroutine_prefetch(const Coroutine *coroutine)
{
    enum { USUAL_LINES = 20 };
    const char *page = (const char *)coroutine - (uintptr_t)coroutine % PAGE;
    prefetch_lines((const char *)coroutine - (ptrdiff_t)USUAL_LINES * CACHE_LINE, USUAL_LINES + 1);
    __builtin_prefetch(page + PAGE - STRIDE - CACHE_LINE);
}

void ae_coroutine_yield(Coroutine *coroutine)
{
    void *fake_stack = NULL;
    Handover from = leave(coroutine, &fake_stack);
    arrive(coroutine, fake_stack, from);
    if (coroutine->ending)
        leave(coroutine, NULL);
}

bool ae_coroutine_is_intact(const Coroutine *coroutine)
{
    uint64_t damage = (char *)coroutine->context < (char *)coroutine->bottom;
    for (int i = 0; i < CANARY_WORDS; i++)
        damage |= coroutine->bottom[i] ^ CANARY;
    return !damage;
}

void ae_coroutine_free(Stacks *stacks, Coroutine *coroutine)
{
    if (stacks->are_damaged)
        return;
    if (__asan_unpoison_memory_region) {
        if (coroutine->started && !coroutine->ending) {
            coroutine->ending = true;
            ae_coroutine_resume(coroutine);
        }
        __asan_unpoison_memory_region(coroutine->context, (size_t)((char *)coroutine - (char *)coroutine->context));
    }
    coroutine->next_spare = stacks->spare;
    stacks->spare = coroutine;
}

void ae_stacks_free(Stacks *stacks)
{
    while (stacks->slabs) {
        Slab *slab = stacks->slabs;
        stacks->slabs = slab->next;
        if (stacks->are_damaged && __asan_unpoison_memory_region)
            __asan_unpoison_memory_region(slab->memory, SLAB_BYTES);
        munmap(slab->memory, SLAB_BYTES);
        free(slab);
    }
    *stacks = (Stacks){0};
}
