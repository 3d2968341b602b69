/* The two things that no convolution can beat on this machine, in the shape of a grey convolution. */
#ifndef BENCH_FLOOR_H
#define BENCH_FLOOR_H

#include "tests/bench/kernels/kernels.h"

/* The multiply-adds of a convolution of this size. */
double multiply_adds(int h, int w, int k);

/* Does that many multiply-adds in registers. */
Convolve floor_arithmetic;

/* Copy in to out, which are aligned to 64 bytes: with ordinary stores, and past the cache where the machine can. */
Convolve floor_copy, floor_stream;

#endif
