/* The simulator's own memory. Running out of it stops the program. */
#pragma once

#include <stddef.h>

/* Zeroed. */
void *ae_sim_allocate(size_t bytes);
void *ae_sim_resize(void *memory, size_t bytes);
/* Returns `memory`, unless it is NULL. */
void *ae_sim_obtained(void *memory);

/* Objects that go together. An empty pool is all zeros. */
typedef struct {
    struct Chunk *used, *spare;
    size_t left;
} Pool;

/* Zeroed. An object of a cache line or more starts on one. */
void *ae_pool_allocate(Pool *pool, size_t bytes);
/* Ends the objects, and keeps their memory for the next ones. */
void ae_pool_reset(Pool *pool);
void ae_pool_free(Pool *pool);

enum { CACHE_LINE = 64 };

static inline __attribute__((always_inline)) void prefetch_lines(const void *first, int lines)
{
    for (ptrdiff_t line = 0; line < lines; line++)
        __builtin_prefetch((const char *)first + line * CACHE_LINE);
}
