/* The convolution as Polly likes it: every size a constant, and no array overlapping another. VARIANT names
 * the build. */
#include "tests/bench/cases.h"
#include "tests/bench/peers/peers.h"

#include <stdlib.h>

#define DEFINE(k, h, w)                                                                             \
    __attribute__((noinline)) static void polly_##k##_##h(                                          \
        const float(*restrict in)[w], const float(*restrict c)[2 * k + 1], float(*restrict out)[w]) \
    {                                                                                               \
        for (long y = k; y < h - k; y++)                                                            \
            for (long x = k; x < w - k; x++) {                                                      \
                float sum = 0;                                                                      \
                for (long u = -k; u <= k; u++)                                                      \
                    for (long v = -k; v <= k; v++)                                                  \
                        sum += c[k + u][k + v] * in[y + u][x + v];                                  \
                out[y][x] = sum;                                                                    \
            }                                                                                       \
    }
WITH_EACH_CASE(DEFINE)

#define CALL(radius, height, width)                 \
    if (k == radius && h == height && w == width) { \
        polly_##radius##_##height(in, c, out);      \
        return;                                     \
    }

void VARIANT(int h, int w, int k, const void *in, const void *c, void *out)
{
    WITH_EACH_CASE(CALL)
    abort();
}
