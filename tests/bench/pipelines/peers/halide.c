/* Calls the pipelines that halide_schedule.cpp compiled ahead of time. */
#include "tests/bench/pipelines/kernels/pipelines.h"
#include "tests/bench/pipelines/sizes.h"

#include <HalideRuntime.h>

typedef int Scheduled(halide_buffer_t *in, halide_buffer_t *out);

#define DECLARE(h, w) Scheduled scheduled_blur_##h, scheduled_harris_##h;
WITH_EACH_SIZE(DECLARE)

#define BUFFER(pixels, border)                                               \
    (&(halide_buffer_t){                                                     \
        .host = (uint8_t *)((float *)(pixels) + (size_t)(border) * (w + 1)), \
        .type = {halide_type_float, 32, 1},                                  \
        .dimensions = 2,                                                     \
        .dim = (halide_dimension_t[]){{border, w - 2 * (border), 1, 0}, {border, h - 2 * (border), w, 0}}})

void blur_halide(int h, int w, const void *in, float *scratch, void *out)
{
    (void)scratch;
    halide_set_num_threads(1);
#define BLUR(height, width) \
    if (h == (height))      \
        scheduled_blur_##height(BUFFER(in, 0), BUFFER(out, 0));
    WITH_EACH_SIZE(BLUR)
}

void harris_halide(int h, int w, const void *in, float *scratch, void *out)
{
    (void)scratch;
    halide_set_num_threads(1);
#define HARRIS(height, width) \
    if (h == (height))        \
        scheduled_harris_##height(BUFFER(in, 0), BUFFER(out, 2));
    WITH_EACH_SIZE(HARRIS)
}
