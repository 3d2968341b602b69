/* Calls the pipelines that halide_schedule.cpp compiled ahead of time, so that no JIT overhead counts against them. */
#include "tests/bench/cases.h"
#include "tests/bench/peers/peers.h"

#include <HalideRuntime.h>
#include <stdlib.h>

typedef int Pipeline(halide_buffer_t *in, halide_buffer_t *c, halide_buffer_t *out);

#define DECLARE(k, h, w) Pipeline halide_reduction_##k##_##h, halide_taps_##k##_##h;
WITH_EACH_CASE(DECLARE)

typedef struct {
    int k, h, w;
    Pipeline *reduction, *taps;
} Case;

#define ENTRY(k, h, w) {k, h, w, halide_reduction_##k##_##h, halide_taps_##k##_##h},
static const Case cases[] = {WITH_EACH_CASE(ENTRY)};

/* The case of this radius that was scheduled for the most similar number of pixels. */
static const Case *nearest_case(int h, int w, int k)
{
    const Case *nearest = NULL;
    long least = 0;
    for (const Case *candidate = cases; candidate < cases + sizeof cases / sizeof *cases; candidate++) {
        long distance = labs((long)candidate->h * candidate->w - (long)h * w);
        if (candidate->k == k && (!nearest || distance < least)) {
            nearest = candidate;
            least = distance;
        }
    }
    if (!nearest)
        abort();
    return nearest;
}

#define BUFFER(pixels, height, width, pitch)                \
    (&(halide_buffer_t){.host = (uint8_t *)(pixels),        \
                        .type = {halide_type_float, 32, 1}, \
                        .dimensions = 2,                    \
                        .dim = (halide_dimension_t[]){{0, width, 1, 0}, {0, height, pitch, 0}}})

static void run(Pipeline *pipeline, int h, int w, int k, const float *in, const float *c, float *out)
{
    int side = 2 * k + 1;
    halide_set_num_threads(1);
    pipeline(BUFFER(in, h, w, w), BUFFER(c, side, side, side),
             BUFFER(out + (size_t)k * w + k, h - 2 * k, w - 2 * k, w));
}

void halide_reduction(int h, int w, int k, const void *in, const void *c, void *out)
{
    run(nearest_case(h, w, k)->reduction, h, w, k, in, c, out);
}

void halide_taps(int h, int w, int k, const void *in, const void *c, void *out)
{
    run(nearest_case(h, w, k)->taps, h, w, k, in, c, out);
}
