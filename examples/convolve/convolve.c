/* The kernels: ordinary loops, annotated. This is the only file of the example that goes through the generator. */
#include "convolve.h"

#include <aecute.h>

void convolve_grey(int h, int w, int k, const float in[h][w], const float c[2 * k + 1][2 * k + 1], float out[h][w])
{
    AE_KERNEL(convolve_grey)
    AE_SPECIALIZE(k, 1, 2, 3)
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

static rgb add_weighted(rgb sum, float weight, rgb pixel)
{
    return (rgb){sum.r + weight * pixel.r, sum.g + weight * pixel.g, sum.b + weight * pixel.b};
}

void convolve_rgb(int h, int w, int k, const rgb in[h][w], const float c[2 * k + 1][2 * k + 1], rgb out[h][w])
{
    AE_KERNEL(convolve_rgb)
    AE_SPECIALIZE(k, 1, 2, 3)
    for (int y = k; y < h - k; y++)
        for (int x = k; x < w - k; x++) {
            AE_SPACE(y, x);
            AE_READS(in[AE_AROUND(y, k)][AE_AROUND(x, k)], c[AE_ALL][AE_ALL]);
            AE_WRITES(out[y][x]);
            rgb sum = {0, 0, 0};
            for (int u = -k; u <= k; u++)
                for (int v = -k; v <= k; v++)
                    sum = add_weighted(sum, c[k + u][k + v], in[y + u][x + v]);
            out[y][x] = sum;
        }
}
