/* Copies of the arrays that tiles only add to, a set for each worker that needs one. */
#pragma once

#include <aecute/core.h>

#include <stddef.h>

/* Data that different workers write is kept this far apart. */
enum { CACHE_LINE = 128 };

static inline size_t ae_whole_lines(size_t bytes)
{
    return (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

typedef struct {
    const AeArray *arrays;
    int array_count;
    /* Where `inputs` holds the base of each summed array, or -1 if it does not. NULL if no array is summed. */
    const int *base_offsets;
    const void *inputs;
    size_t inputs_bytes;
} Summing;

/* The work of starting and merging one worker's copies, in scalar operations; infinite if they cannot be made. */
double ae_copy_work(const Summing *summing);
/* Of one worker's inputs together with its copies; a whole number of cache lines. */
size_t ae_copy_bytes(const Summing *summing);
/* Fills `memory` with inputs that lead to copies, which start at zero. It may then be passed to the tile function. */
void ae_copy_start(const Summing *summing, char *memory);
/* Adds the elements that changed to the user's arrays. */
void ae_copy_merge(const Summing *summing, const char *memory);
