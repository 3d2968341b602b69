/* The simulator's own memory. */
#include "memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 16, ALIGNMENT = _Alignof(max_align_t) };

typedef struct Chunk {
    struct Chunk *next;
    size_t bytes;
    max_align_t data[];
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

static void add_chunk(Pool *pool, size_t least)
{
    Chunk *chunk = pool->spare;
    if (chunk && chunk->bytes >= least) {
        pool->spare = chunk->next;
    } else {
        size_t bytes = least > CHUNK_BYTES ? least : CHUNK_BYTES;
        chunk = ae_sim_resize(NULL, sizeof *chunk + bytes);
        chunk->bytes = bytes;
    }
    chunk->next = pool->used;
    pool->used = chunk;
    pool->left = chunk->bytes;
}

void *ae_pool_allocate(Pool *pool, size_t bytes)
{
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!pool->used || bytes > pool->left)
        add_chunk(pool, bytes);
    char *object = (char *)pool->used->data + pool->used->bytes - pool->left;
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
