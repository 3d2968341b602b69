/* Inputs and checks for the convolutions. */
#include "tests/bench/convolution.h"

#include "tests/bench/race.h"
#include "tests/bench/support.h"

#include <math.h>
#include <omp.h>
#include <stb_image.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

/* Pixels lie in [0, 1] and the weights add up to about 1, so rounding stays far below this, and a lost tap above. */
static const float TOLERANCE = 2e-5f;

Picture picture_in_file(const char *path)
{
    Picture picture = {.path = path};
    if (!stbi_info(path, &picture.width, &picture.height, NULL))
        fail("%s: %s", path, stbi_failure_reason());
    return picture;
}

static size_t value_count(const Convolution *convolution)
{
    return (size_t)convolution->h * convolution->w * convolution->channels;
}

static float *new_floats(size_t count)
{
    float *values = g_aligned_alloc(count, sizeof(float), ALIGNMENT);
    return memset(values, 0, count * sizeof(float));
}

static void fill_randomly(float *values, size_t count, double least, double most)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)g_rand_double_range(random, least, most);
}

static void read_pixels(const Convolution *convolution, const char *path)
{
    int width, height;
    unsigned char *bytes = stbi_load(path, &width, &height, NULL, convolution->channels);
    if (!bytes)
        fail("%s: %s", path, stbi_failure_reason());
    for (size_t i = 0; i < value_count(convolution); i++)
        convolution->in[i] = (float)bytes[i] / 255;
    stbi_image_free(bytes);
}

Convolution convolution_new(const Picture *picture, int radius, int channels)
{
    Convolution made = {.h = picture->height, .w = picture->width, .k = radius, .channels = channels};
    size_t count = value_count(&made), taps = (size_t)(2 * radius + 1) * (2 * radius + 1);
    made.in = new_floats(count);
    made.out = new_floats(count);
    made.expected = new_floats(count);
    made.c = new_floats(taps * channels);
    if (picture->path)
        read_pixels(&made, picture->path);
    else
        fill_randomly(made.in, count, 0, 1);
    fill_randomly(made.c, taps * channels, 0.5 / (double)taps, 1.5 / (double)taps);
    (channels == GREY ? plain.grey : plain.colour)(made.h, made.w, made.k, made.in, made.c, made.expected);
    return made;
}

void convolution_free(Convolution *convolution)
{
    g_aligned_free(convolution->in);
    g_aligned_free(convolution->c);
    g_aligned_free(convolution->out);
    g_aligned_free(convolution->expected);
}

static bool interior_is_close(const Convolution *convolution)
{
    size_t pitch = (size_t)convolution->w * convolution->channels;
    size_t margin = (size_t)convolution->k * convolution->channels;
    for (int y = convolution->k; y < convolution->h - convolution->k; y++)
        for (size_t i = y * pitch + margin; i < (y + 1) * pitch - margin; i++)
            if (!(fabsf(convolution->out[i] - convolution->expected[i]) <= TOLERANCE))
                return false;
    return true;
}

static bool meets(const Convolution *convolution, Expectation expectation)
{
    if (expectation == ROUNDED)
        return interior_is_close(convolution);
    const void *expected = expectation == COPIED ? convolution->in : convolution->expected;
    return expectation == NO_RESULT || !memcmp(convolution->out, expected, value_count(convolution) * sizeof(float));
}

static void run_contender(void *context)
{
    const Contender *contender = context;
    const Convolution *convolution = contender->convolution;
    omp_set_num_threads(contender->threads);
    contender->function(convolution->h, convolution->w, convolution->k, convolution->in, convolution->c,
                        convolution->out);
}

void contender_check(const Contender *contender)
{
    const Convolution *convolution = contender->convolution;
    memset(convolution->out, 0, value_count(convolution) * sizeof(float));
    run_contender((void *)contender);
    if (!meets(convolution, contender->expectation))
        fail("%s gives a wrong result at %dx%d, radius %d", contender->name, convolution->w, convolution->h,
             convolution->k);
}

void convolution_race(Contender *contenders, size_t count)
{
    g_autofree Job *jobs = g_new0(Job, count);
    for (size_t i = 0; i < count; i++)
        if (contenders[i].function) {
            contender_check(&contenders[i]);
            jobs[i] = (Job){.run = run_contender, .context = &contenders[i]};
        }
    race(jobs, count);
    for (size_t i = 0; i < count; i++)
        contenders[i].seconds = jobs[i].seconds;
}
