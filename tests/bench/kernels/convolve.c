/* The convolution that is measured. It is built several times; VARIANT names the build. */
#include "kernels.h"

#include <aecute.h>

typedef struct {
    float r, g, b;
} rgb;

static void convolve_grey(int h, int w, int k, const float in[h][w], const float c[2 * k + 1][2 * k + 1],
                          float out[h][w])
{
    AE_KERNEL(grey)
    AE_SPECIALIZE(k, 1, 2, 3, 7)
    for (int y = k; y < h - k; y++)
        for (int x = k; x < w - k; x++) {
            AE_SPACE(y, x);
            AE_READS(in[AE_AROUND(y, k)][AE_AROUND(x, k)], c[AE_ALL][AE_ALL]);
            AE_WRITES(out[y][x]);
            float sum = 0;
            for (int u = -k; u <= k; u++)
                for (int v = -k; v <= k; v++)
                    sum += c[k + u][k + v] * in[y + u][x + v];
            out[y][x] = sum;
        }
}

static rgb multiply_add(rgb sum, rgb a, rgb b)
{
    return (rgb){sum.r + a.r * b.r, sum.g + a.g * b.g, sum.b + a.b * b.b};
}

static void convolve_colour(int h, int w, int k, const rgb in[h][w], const rgb c[2 * k + 1][2 * k + 1], rgb out[h][w])
{
    AE_KERNEL(colour)
    AE_SPECIALIZE(k, 1, 2, 3, 7)
    for (int y = k; y < h - k; y++)
        for (int x = k; x < w - k; x++) {
            AE_SPACE(y, x);
            AE_READS(in[AE_AROUND(y, k)][AE_AROUND(x, k)], c[AE_ALL][AE_ALL]);
            AE_WRITES(out[y][x]);
            rgb sum = {0, 0, 0};
            for (int u = -k; u <= k; u++)
                for (int v = -k; v <= k; v++)
                    sum = multiply_add(sum, c[k + u][k + v], in[y + u][x + v]);
            out[y][x] = sum;
        }
}

static void grey(int h, int w, int k, const void *in, const void *c, void *out)
{
    convolve_grey(h, w, k, in, c, out);
}

static void colour(int h, int w, int k, const void *in, const void *c, void *out)
{
    convolve_colour(h, w, k, in, c, out);
}

const Convolutions VARIANT = {grey, colour};
