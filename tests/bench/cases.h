/* The radii and sizes of the convolution tables. Halide is scheduled, and Polly compiled, for each of them. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#define WITH_EACH_SIZE(CASE, radius) CASE(radius, 512, 512) CASE(radius, 4096, 4096) CASE(radius, 1237, 1999)

/* Expands CASE(radius, height, width) for every case. */
#define WITH_EACH_CASE(CASE) \
    WITH_EACH_SIZE(CASE, 1) WITH_EACH_SIZE(CASE, 2) WITH_EACH_SIZE(CASE, 3) WITH_EACH_SIZE(CASE, 7)

#endif
