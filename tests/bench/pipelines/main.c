/* Image pipelines on one thread: fused stages against the compiler, OpenCV and Halide's autoscheduler. */
#include "tests/bench/pipelines/kernels/pipelines.h"
#include "tests/bench/pipelines/sizes.h"
#include "tests/bench/race.h"
#include "tests/bench/support.h"
#include "tests/bench/table.h"

#include <math.h>
#include <omp.h>

/* Peers that are not installed are null. */
#pragma weak blur_opencv
#pragma weak blur_halide
#pragma weak harris_opencv
#pragma weak harris_halide

enum { NATIVE, OPENCV, HALIDE, CONTRACTED, OURS, CONTENDERS, BORDER = 2 };

typedef struct {
    const char *name;
    Pipeline *plain, *contenders[CONTENDERS];
} Case;

typedef struct {
    Pipeline *pipeline;
    int h, w;
    float *in, *scratch, *out;
} Run;

static void run(void *context)
{
    const Run *own = context;
    own->pipeline(own->h, own->w, own->in, own->scratch, own->out);
}

/* The others may round differently. */
static void check(const char *name, const Run *own, const float *expected, float tolerance)
{
    for (size_t y = BORDER; y < (size_t)own->h - BORDER; y++)
        for (size_t at = y * own->w + BORDER; at < (y + 1) * own->w - BORDER; at++)
            if (!(fabsf(own->out[at] - expected[at]) <= tolerance))
                fail("a contender's %s differs from the plain build's", name);
}

static void measure(Table *table, const Case *pipeline, int h, int w)
{
    size_t pixels = (size_t)h * w;
    g_autofree float *in = g_new(float, pixels), *scratch = g_new0(float, PLANES *pixels);
    g_autofree float *out = g_new0(float, pixels), *expected = g_new0(float, pixels);
    for (size_t i = 0; i < pixels; i++)
        in[i] = (float)((unsigned)(i * i) * 2654435761U >> 24) / 256;
    pipeline->plain(h, w, in, scratch, expected);
    Run runs[CONTENDERS];
    Job jobs[CONTENDERS];
    for (int i = 0; i < CONTENDERS; i++) {
        runs[i] = (Run){pipeline->contenders[i], h, w, in, scratch, out};
        jobs[i] = (Job){runs[i].pipeline ? run : NULL, &runs[i], 0};
        if (!jobs[i].run)
            continue;
        out[pixels / 2 + w / 2] = NAN;
        run(&runs[i]);
        check(pipeline->name, &runs[i], expected, i == OURS ? 0 : 1e-4F);
    }
    race(jobs, CONTENDERS);
    table_text(table, "%s", pipeline->name);
    table_text(table, "%dx%d", w, h);
    for (int i = 0; i < CONTENDERS; i++)
        table_number(table, jobs[i].seconds * 1e3, "");
    table_number(table, jobs[OPENCV].seconds / jobs[OURS].seconds, "x");
    table_number(table, jobs[HALIDE].seconds / jobs[OURS].seconds, "x");
}

int main(void)
{
    const Case cases[] = {
        {"blur", blur_plain, {blur_native, blur_opencv, blur_halide, blur_contracted, blur_ours}},
        {"Harris", harris_plain, {harris_native, harris_opencv, harris_halide, harris_contracted, harris_ours}},
    };
    omp_set_num_threads(1);
    Table *table = table_new("Pipelines, float, one thread, ms",
                             "Pipeline|Image|gcc -O3 -march=native|OpenCV|Halide|Æcute, --fp=contract|Æcute, bit-exact|"
                             "OpenCV / bit-exact|Halide / bit-exact");
#define MEASURE(h, w) measure(table, pipeline, h, w);
    for (const Case *pipeline = cases; pipeline < cases + G_N_ELEMENTS(cases); pipeline++) {
        WITH_EACH_SIZE(MEASURE)
    }
    table_finish(table);
}
