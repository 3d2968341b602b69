/* The benchmark's kernels, in each of the ways that they are built. */
#ifndef BENCH_KERNELS_H
#define BENCH_KERNELS_H

#include <stdint.h>

/* Writes the pixels of out that lie at least k from every edge. c has 2k + 1 rows and columns. */
typedef void Convolve(int h, int w, int k, const void *in, const void *c, void *out);

typedef struct {
    Convolve *grey, *colour;
} Convolutions;

extern const Convolutions plain, gcc_native, gcc_strict, gcc_contract, clang_strict, clang_contract;

/* Replaces each byte by a function of its value and its index. */
void scramble_row(int64_t n, uint8_t *bytes);
void scramble_grid(int h, int w, uint8_t bytes[h][w]);

static inline uint8_t scrambled(uint8_t value, int64_t index)
{
    return (uint8_t)((int64_t)value * 3 + index + (index >> 13) + (index >> 31));
}

#endif
