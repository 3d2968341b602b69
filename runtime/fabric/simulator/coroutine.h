/* Coroutines, on stacks that cost only the pages that they touch. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { STACK_BYTES = 128 * 1024 };

/* Stacks are reused, so programs that never wait all run on one. An empty set is all zeros. */
typedef struct {
    struct Slab *slabs;
    int unused; /* stacks of the newest slab */
    struct Coroutine *spare;
    bool are_damaged; /* set by the user once one has overflowed: they are then fit only to be freed */
} Stacks;

typedef struct Coroutine Coroutine;

/* It starts at the first resume. */
Coroutine *ae_coroutine_new(Stacks *stacks, void (*function)(void *argument), void *argument);
/* Runs it until it yields or returns: false if it returned. */
bool ae_coroutine_resume(Coroutine *coroutine);
/* Fetches what the next resume will need into the host's cache. */
void ae_coroutine_prefetch(const Coroutine *coroutine);
void ae_coroutine_yield(Coroutine *coroutine);
/* False if it has run over the end of its stack. */
bool ae_coroutine_is_intact(const Coroutine *coroutine);
/* It need not have returned. */
void ae_coroutine_free(Stacks *stacks, Coroutine *coroutine);
/* Leaves the set empty. */
void ae_stacks_free(Stacks *stacks);
