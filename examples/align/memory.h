/* Allocation that ends the program when memory is short. */
#pragma once

#include <err.h>
#include <stdlib.h>

/* Zeroed. */
static inline void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}
