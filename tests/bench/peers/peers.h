/* The peers' grey convolutions, each in two forms, of which the faster counts. A peer that was not built is null. */
#ifndef BENCH_PEERS_H
#define BENCH_PEERS_H

#include "tests/bench/kernels/kernels.h"

#define PEER __attribute__((weak))

/* filter2D turns to the Fourier transform for large radii, but only when it is given a whole image. */
PEER Convolve opencv_whole, opencv_interior;

/* The sum over a reduction domain, and with its taps written out. They take the radii of cases.h and any size. */
PEER Convolve halide_reduction, halide_taps;

/* Polly just before the vectoriser, its default place, and early in the pipeline. They take only the cases of cases.h.
 */
PEER Convolve polly_late, polly_early;

#endif
