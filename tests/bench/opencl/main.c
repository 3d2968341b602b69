/* Measures the target `opencl` on one device, and prints Markdown. It needs only the C library and OpenCL. */
#include "tests/bench/kernels/kernels.h"
#include "tests/bench/opencl/by_hand.h"
#include "tests/bench/race.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 4096, SMALL_SIDE = 8, LARGEST_RADIUS = 7, STEPS = 20, PAGE = 4096 };

extern const Convolutions on_opencl, on_cpu;
void convolve_repeatedly(int steps, int h, int w, int k, float *in, const float *c, float *out);

typedef struct {
    Picture *picture;
    Convolve *function;
    int steps;
} Trial;

static void run_function(void *context)
{
    const Trial *trial = context;
    const Picture *picture = trial->picture;
    trial->function(picture->side, picture->side, picture->radius, picture->in, picture->c, picture->out);
}

static void run_steps(void *context)
{
    const Trial *trial = context;
    const Picture *picture = trial->picture;
    convolve_repeatedly(trial->steps, picture->side, picture->side, picture->radius, picture->in, picture->c,
                        picture->out);
}

static float *random_floats(size_t count, float scale)
{
    float *values = aligned_alloc(PAGE, (count * sizeof(float) / PAGE + 1) * PAGE);
    if (!values)
        ae_stop("out of memory");
    unsigned state = 1;
    for (size_t i = 0; i < count; i++)
        values[i] = (float)((state = state * 1664525 + 1013904223) >> 8) * 0x1p-24f * scale;
    return values;
}

static Picture picture_new(int side, int radius)
{
    size_t count = (size_t)side * side, taps = (size_t)(2 * radius + 1) * (2 * radius + 1);
    return (Picture){side, radius, random_floats(count, 1), random_floats(taps, 2 / (float)taps),
                     random_floats(count, 0)};
}

static void picture_free(Picture *picture)
{
    free(picture->in);
    free(picture->c);
    free(picture->out);
}

/* Each job must give the plain build's bytes. */
static void check(Picture *picture, const Job *jobs, size_t count)
{
    size_t pixels = (size_t)picture->side * picture->side;
    float *expected = random_floats(pixels, 0);
    plain.grey(picture->side, picture->side, picture->radius, picture->in, picture->c, expected);
    for (size_t i = 0; i < count; i++) {
        if (!jobs[i].run)
            continue;
        memset(picture->out, 0, pixels * sizeof(float));
        jobs[i].run(jobs[i].context);
        if (memcmp((void *)picture->out, (void *)expected, pixels * sizeof(float)) != 0)
            ae_stop("contender %zu gives a wrong result at radius %d", i + 1, picture->radius);
    }
    free(expected);
}

static void measure_launches(Device *device, int radius)
{
    Picture picture = picture_new(SIDE, radius);
    ByHand naive = by_hand_new(device, &picture);
    Trial opencl = {&picture, on_opencl.grey, 0}, cpu = {&picture, on_cpu.grey, 0};
    Job jobs[] = {{run_function, &opencl, 0}, {cpu.function ? run_function : NULL, &cpu, 0}, {run_naive, &naive, 0}};
    check(&picture, jobs, 3);
    race(jobs, 3);
    printf("| %d | %.2f | %.2f | %.0f | %.0f%% | %.1fx |\n", radius, jobs[0].seconds * 1e3, jobs[1].seconds * 1e3,
           jobs[2].seconds * 1e3, 100 * jobs[1].seconds / jobs[0].seconds, jobs[2].seconds / jobs[0].seconds);
    by_hand_free(&naive);
    picture_free(&picture);
}

/* The difference between two numbers of steps leaves the transfers out. */
static void measure_steps(Device *device, int radius)
{
    Picture picture = picture_new(SIDE, radius);
    ByHand copy = by_hand_new(device, &picture);
    Trial few = {&picture, NULL, 2}, many = {&picture, NULL, 2 + STEPS};
    Job jobs[] = {{run_steps, &few, 0}, {run_steps, &many, 0}, {run_copy, &copy, 0}};
    run_steps(&few);
    race(jobs, 3);
    double step = (jobs[1].seconds - jobs[0].seconds) / STEPS;
    printf("| %d | %.3f | %.3f | %.0f%% |\n", radius, step * 1e3, jobs[2].seconds * 1e3, 100 * jobs[2].seconds / step);
    by_hand_free(&copy);
    picture_free(&picture);
}

static void measure_overhead(Device *device)
{
    Picture picture = picture_new(SMALL_SIDE, 1);
    ByHand empty = by_hand_new(device, &picture);
    Trial opencl = {&picture, on_opencl.grey, 0};
    Job jobs[] = {{run_function, &opencl, 0}, {run_empty, &empty, 0}};
    check(&picture, jobs, 1);
    run_empty(&empty);
    race(jobs, 2);
    printf("| %.1f | %.1f | %.2fx |\n", jobs[0].seconds * 1e6, jobs[1].seconds * 1e6,
           jobs[0].seconds / jobs[1].seconds);
    by_hand_free(&empty);
    picture_free(&picture);
}

#ifndef WITH_CPU
const Convolutions on_cpu = {NULL, NULL};
#endif

int main(void)
{
    static const int radii[] = {1, 2, 3, LARGEST_RADIUS};
    setenv("AECUTE_FALLBACK", "error", 1);
    setvbuf(stdout, NULL, _IOLBF, 0);
    Device device = {0};
    ae_cl_open(&device);

    printf("\n### OpenCL on %s: grey convolution, %dx%d, ms\n"
           "| Radius | `opencl` | `cpu` | Naive kernel | Speed against `cpu` | Against naive |\n"
           "|---|---|---|---|---|---|\n",
           device.name, SIDE, SIDE);
    for (size_t i = 0; i < sizeof radii / sizeof *radii; i++)
        measure_launches(&device, radii[i]);

    printf("\n### OpenCL: one step on data that is on the device, ms\n"
           "| Radius | Step | Copy of the image | Share of the copy's speed |\n|---|---|---|---|\n");
    for (int radius = 1; radius <= 2; radius++)
        measure_steps(&device, radius);

    printf("\n### OpenCL: a repeated launch, microseconds\n| Convolution of %dx%d | Empty kernel | Ratio "
           "|\n|---|---|---|\n",
           SMALL_SIDE, SMALL_SIDE);
    measure_overhead(&device);
}
