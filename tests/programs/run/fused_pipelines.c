/* Pipelines in the many ways that people write them, each of which is fused. */
#include <aecute.h>
#include <string.h>

#include "../support.h"

static int clamp(int v, int low, int high)
{
    return v < low ? low : v > high ? high : v;
}

/* A radius known only at run time, flat arrays, a pass down the columns, and sums that grow in place. */
static void box(int h, int w, int r, const float *in, float *rows, float *out)
{
    AE_KERNEL(box)
    AE_SCRATCH(rows)
    {
        for (int y = 0; y < h; y++)
            for (int x = r; x < w - r; x++) {
                rows[y * w + x] = 0;
                for (int t = -r; t <= r; t++)
                    rows[y * w + x] += in[y * w + x + t];
            }
        for (int x = r; x < w - r; x++)
            for (int y = r; y < h - r; y++) {
                float sum = 0;
                for (int t = -r; t <= r; t++)
                    sum += rows[(y + t) * w + x];
                out[y * w + x] = sum;
            }
    }
}

/* Interleaved colours. The intermediate is not scratch, so all of it must be stored. */
static void colours(int h, int w, const uint8_t *in, uint16_t *sums, uint8_t *out)
{
    AE_KERNEL(colours)
    {
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w - 1; x++)
                for (int c = 0; c < 3; c++)
                    sums[(y * w + x) * 3 + c] = (uint16_t)(in[(y * w + x) * 3 + c] + in[(y * w + x + 1) * 3 + c]);
        for (int y = 0; y < h - 1; y++)
            for (int x = 0; x < w - 1; x++)
                for (int c = 0; c < 3; c++)
                    out[(y * w + x) * 3 + c] =
                        (uint8_t)((sums[(y * w + x) * 3 + c] + sums[((y + 1) * w + x) * 3 + c]) / 4);
    }
}

typedef struct {
    int h, w;
    int **rows;
} Image;

/* Sizes in structs and tables of rows, an update in place, and a reduction at the end. */
static long edges(const Image *in, const Image *slope, const Image *out)
{
    long total = 0;
    AE_KERNEL(edges)
    AE_SCRATCH(slope->rows)
    {
        for (int y = 0; y < in->h; y++)
            for (int x = 0; x < in->w; x++)
                slope->rows[y][x] = x == 0 ? 0 : in->rows[y][x] - in->rows[y][x - 1];
        for (int y = 0; y < in->h; y++)
            for (int x = 0; x < in->w; x++)
                slope->rows[y][x] *= slope->rows[y][x] < 0 ? -2 : 1;
        for (int y = 0; y < out->h; y++)
            for (int x = 0; x < out->w; x++) {
                out->rows[y][x] = slope->rows[clamp(y - 1, 0, out->h - 1)][x] + slope->rows[y][x];
                total += out->rows[y][x];
            }
    }
    return total;
}

static Image image_of(int h, int w)
{
    Image image = {h, w, allocate(h, sizeof(int *))};
    for (int y = 0; y < h; y++)
        image.rows[y] = random_ints(w, 100);
    return image;
}

/* Arrays that the kernel declares, one of them used twice, and counters that are read afterwards. */
static int derive(int n, const double *in, double *out)
{
    int i;
    AE_KERNEL(derive)
    {
        double a[n + 2];
        for (i = 0; i < n; i++)
            a[i] = in[i] * in[i];
        double b[n + 2];
        for (i = 1; i < n; i++)
            b[i] = a[i] - a[i - 1];
        for (i = 1; i < n - 1; i++)
            a[i] = b[i] + b[i + 1];
        for (i = 2; i < n - 1; i++)
            out[i] = a[i] * a[i - 1];
    }
    return i;
}

/* No halos, so this is one loop on every target. */
static void points(int n, const float *x, float *square, float *twice, float *y)
{
    AE_KERNEL(points)
    AE_SCRATCH(square)
    {
        for (int i = 0; i < n; i++)
            square[i] = x[i] * x[i];
        for (int i = 0; i < n; i++)
            twice[i] = 2 * square[i];
        for (int i = 0; i < n; i++)
            y[i] += twice[i] + square[i];
    }
}

/* One scratch image serves every frame. */
static void frames(int count, int h, int w, const float in[count][h][w], float tmp[h][w], float out[count][h][w])
{
    AE_KERNEL(frames)
    AE_SCRATCH(tmp)
    for (int f = 0; f < count; f++) {
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w; x++)
                if (in[f][y][x] < 0.25f)
                    tmp[y][x] = 0;
                else
                    tmp[y][x] = in[f][y][x] + in[f][y][clamp(x + 1, 0, w - 1)];
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w; x++)
                out[f][y][x] = tmp[y][x] - tmp[clamp(y - 1, 0, h - 1)][x];
    }
}

/* Every stage covers the same interior, so the borders of the scratch arrays are read as they came. The last is a
 * single loop over all pixels. */
static void flat(int h, int w, const float *in, float *rows, float *both, float *out)
{
    AE_KERNEL(flat)
    AE_SCRATCH(rows, both)
    {
        for (int y = 1; y < h - 1; y++)
            for (int x = 1; x < w - 1; x++)
                rows[y * w + x] = in[y * w + x - 1] + in[y * w + x + 1];
        for (int y = 1; y < h - 1; y++)
            for (int x = 1; x < w - 1; x++)
                both[y * w + x] = rows[(y - 1) * w + x] + rows[(y + 1) * w + x];
        for (int i = 0; i < h * w; i++)
            out[i] = in[i] - both[i];
    }
}

typedef struct {
    int h, w;
    float *pixels;
} Plane;

static void difference(const Plane *from, const Plane *to, int down, int across)
{
    int h = from->h, w = from->w;
    const float *in = from->pixels;
    float *out = to->pixels;
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            out[y * w + x] = in[clamp(y + down, 0, h - 1) * w + clamp(x + across, 0, w - 1)] - in[y * w + x];
}

/* Each stage is a call of a helper, which reads the sizes anew. */
static void helpers(const Plane *in, const Plane *tmp, const Plane *out)
{
    AE_KERNEL(helpers)
    AE_SCRATCH(tmp->pixels)
    {
        difference(in, tmp, 0, 1);
        difference(tmp, out, -1, 0);
    }
}

/* The intermediate is cleared for the sake of its border. */
static void cleared(int h, int w, const float *in, float *slope, float *out)
{
    AE_KERNEL(cleared)
    AE_SCRATCH(slope)
    {
        memset(slope, 0, sizeof *slope * h * w);
        for (int y = 1; y < h - 1; y++)
            for (int x = 1; x < w - 1; x++)
                slope[y * w + x] = in[y * w + x + 1] - in[(y - 1) * w + x];
        for (int y = 1; y < h - 1; y++)
            for (int x = 1; x < w - 1; x++)
                out[y * w + x] = slope[(y - 1) * w + x - 1] + slope[(y + 1) * w + x + 1];
    }
}

/* Windows along a row: with gaps, starting a sum, and of two types. */
static void windows(int h, int w, const double *in, double *wide, int *counts, double *out)
{
    AE_KERNEL(windows)
    {
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w - 19; x++) {
                double sum = in[y * w + x];
                for (int t = 1; t < 4; t++)
                    sum += t * in[y * w + x + t];
                wide[y * w + x] = sum - in[y * w + x + 8] * in[y * w + x + 9] + in[y * w + x + 19];
                counts[y * w + x] = (int)(9 * sum);
            }
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w - 24; x++) {
                out[y * w + x] += wide[y * w + x] - wide[y * w + x + 2] * wide[y * w + x + 5];
                out[y * w + x] *= counts[y * w + x] + 2 * counts[y * w + x + 1] - counts[y * w + x + 3];
            }
    }
}

int main(int argc, char **argv)
{
    int h = size_argument(argc, argv, 45), w = 2 * h + 7;
    size_t n = (size_t)h * w;
    float *out = random_floats(2 * n), *other = random_floats(n);
    for (int r = 0; r < 20; r += 1 + 4 * r) {
        box(h, w, r, random_floats(n), other, out);
        PRINT_ARRAY(out, n);
    }

    uint8_t *bytes = random_bytes(3 * n, 256);
    uint16_t *sums = allocate(3 * n, sizeof *sums);
    colours(h, w, random_bytes(3 * n, 256), sums, bytes);
    PRINT_ARRAY(sums, 3 * n);
    PRINT_ARRAY(bytes, 3 * n);

    Image in = image_of(h, w), slope = image_of(h, w), result = image_of(h, w);
    printf("total %ld\n", edges(&in, &slope, &result));
    in.h--; /* The last row of `slope` now keeps its old values, which count. */
    slope = image_of(h, w);
    printf("total %ld\n", edges(&in, &slope, &result));
    for (int y = 0; y < h; y++)
        PRINT_ARRAY(result.rows[y], w);

    double *filtered = random_doubles(n);
    printf("counter %d\n", derive((int)n, random_doubles(n), filtered));
    PRINT_ARRAY(filtered, n);

    double *wide = random_doubles(n);
    int *counts = random_ints(n, 9);
    windows(h, w, random_doubles(n), wide, counts, filtered);
    PRINT_ARRAY(wide, n);
    PRINT_ARRAY(filtered, n);

    float *twice = random_floats(n);
    points((int)n, random_floats(n), other, twice, out);
    PRINT_ARRAY(twice, n);
    PRINT_ARRAY(out, n);

    frames(2, h, w, random_floats(2 * n), (void *)other, (void *)out);
    PRINT_ARRAY(out, 2 * n);

    cleared(h, w, random_floats(n), other, out);
    PRINT_ARRAY(out, n);

    Plane source = {h, w, random_floats(n)};
    flat(h, w, source.pixels, twice, random_floats(n), out);
    PRINT_ARRAY(out, n);
    for (int narrower = 0; narrower < 2; narrower++) {
        helpers(&source, &(Plane){h, w - narrower, other}, &(Plane){h, w, out});
        PRINT_ARRAY(out, n);
    }
}
