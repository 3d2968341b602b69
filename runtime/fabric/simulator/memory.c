/* The simulator's own memory. */
#include "memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { FIRST_CHUNK_BYTES = 1 << 16, HUGE_PAGE = 1 << 21, LARGEST_CHUNK_BYTES = 16 * HUGE_PAGE };

typedef struct Chunk {
    struct Chunk *next;
    size_t bytes;
    _Alignas(CACHE_LINE) char data[];
} Chunk;

void *ae_sim_obtained(void *memory)
{
    if (!memory) {
        (void)fputs("aecute: error: the fabric simulator is out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *ae_sim_allocate(size_t bytes)
{
    return ae_sim_obtained(calloc(bytes ? bytes : 1, 1));
}

void *ae_sim_resize(void *memory, size_t bytes)
{
    return ae_sim_obtained(realloc(memory, bytes ? bytes : 1));
}

static size_t rounded_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

/* Chunks double. Huge pages matter, since a large fabric's state is used in no order that the host's TLB could follow.
 */
static Chunk *new_chunk(const Pool *pool, size_t least)
{
    size_t bytes = pool->used ? 2 * (sizeof(Chunk) + pool->used->bytes) : FIRST_CHUNK_BYTES;
    bytes = bytes < LARGEST_CHUNK_BYTES ? bytes : LARGEST_CHUNK_BYTES;
    bytes = bytes > sizeof(Chunk) + least ? bytes : sizeof(Chunk) + least;
    size_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    bytes = rounded_up(bytes, alignment);
    Chunk *chunk = ae_sim_obtained(aligned_alloc(alignment, bytes));
    if (alignment == HUGE_PAGE)
        (void)madvise(chunk, bytes, MADV_HUGEPAGE);
    chunk->bytes = bytes - sizeof *chunk;
    return chunk;
}

static void add_chunk(Pool *pool, size_t least)
{
    Chunk **spare = &pool->spare;
    while (*spare && (*spare)->bytes < least)
        spare = &(*spare)->next;
    Chunk *chunk = *spare ? *spare : new_chunk(pool, least);
    if (*spare)
        *spare = chunk->next;
    chunk->next = pool->used;
    pool->used = chunk;
    pool->left = chunk->bytes;
}

void *ae_pool_allocate(Pool *pool, size_t bytes)
{
    size_t alignment = bytes >= CACHE_LINE ? CACHE_LINE : _Alignof(max_align_t);
    pool->left -= pool->left % alignment;
    if (!pool->used || bytes > pool->left)
        add_chunk(pool, bytes);
    char *object = pool->used->data + pool->used->bytes - pool->left;
    pool->left -= bytes;
    return memset(object, 0, bytes);
}

void ae_pool_reset(Pool *pool)
{
    while (pool->used) {
        Chunk *chunk = pool->used;
        pool->used = chunk->next;
        chunk->next = pool->spare;
        pool->spare = chunk;
    }
}

void ae_pool_free(Pool *pool)
{
    ae_pool_reset(pool);
    while (pool->spare) {
        Chunk *chunk = pool->spare;
        pool->spare = chunk->next;
        free(chunk);
    }
}
