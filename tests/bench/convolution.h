/* One convolution to be measured: its input, and the plain build's result, against which every contender is checked. */
#ifndef BENCH_CONVOLUTION_H
#define BENCH_CONVOLUTION_H

#include "tests/bench/kernels/kernels.h"

#include <stddef.h>

typedef struct {
    int height, width;
    const char *path; /* Null for a synthetic picture. */
} Picture;

/* Reads the size of an image file. */
Picture picture_in_file(const char *path);

typedef struct {
    int h, w, k, channels;
    float *in, *c, *out, *expected;
} Convolution;

enum { GREY = 1, COLOUR = 3 };

Convolution convolution_new(const Picture *picture, int radius, int channels);
void convolution_free(Convolution *convolution);

typedef enum {
    EXACT,   /* the plain build's bytes, the border untouched */
    ROUNDED, /* the plain build's interior, but for rounding */
    COPIED,  /* the input */
    NO_RESULT,
} Expectation;

typedef struct {
    const char *name;
    Convolve *function; /* Null for one that is missing. */
    Expectation expectation;
    int threads;
    const Convolution *convolution;
    double seconds; /* Set by convolution_race: NaN if missing. */
} Contender;

/* Runs a contender once, and stops the program if its result is wrong. */
void contender_check(const Contender *contender);

/* Checks the contenders, then times them against one another. */
void convolution_race(Contender *contenders, size_t count);

#endif
