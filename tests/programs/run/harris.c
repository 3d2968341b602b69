/* Harris's corner response as the textbook has it: gradients, their products, sums over a window, and the score. */
#include <aecute.h>

#include "../support.h"

static void harris(int h, int w, const float in[h][w], float ix[h][w], float iy[h][w], float xx[h][w], float yy[h][w],
                   float xy[h][w], float out[h][w])
{
    AE_KERNEL(harris)
    AE_SCRATCH(ix, iy, xx, yy, xy)
    {
        for (int y = 1; y < h - 1; y++)
            for (int x = 1; x < w - 1; x++)
                ix[y][x] = (in[y - 1][x + 1] - in[y - 1][x - 1] + 2 * (in[y][x + 1] - in[y][x - 1]) + in[y + 1][x + 1] -
                            in[y + 1][x - 1]) *
                           0.125f;
        for (int y = 1; y < h - 1; y++)
            for (int x = 1; x < w - 1; x++)
                iy[y][x] = (in[y + 1][x - 1] - in[y - 1][x - 1] + 2 * (in[y + 1][x] - in[y - 1][x]) + in[y + 1][x + 1] -
                            in[y - 1][x + 1]) *
                           0.125f;
        for (int y = 1; y < h - 1; y++)
            for (int x = 1; x < w - 1; x++) {
                xx[y][x] = ix[y][x] * ix[y][x];
                yy[y][x] = iy[y][x] * iy[y][x];
                xy[y][x] = ix[y][x] * iy[y][x];
            }
        const float k = 0.04f;
        for (int y = 2; y < h - 2; y++)
            for (int x = 2; x < w - 2; x++) {
                float a = 0, b = 0, c = 0;
                for (int u = -1; u <= 1; u++)
                    for (int v = -1; v <= 1; v++) {
                        a += xx[y + u][x + v];
                        b += yy[y + u][x + v];
                        c += xy[y + u][x + v];
                    }
                out[y][x] = a * b - c * c - k * (a + b) * (a + b);
            }
    }
}

int main(int argc, char **argv)
{
    size_t h = size_argument(argc, argv, 71), w = 2 * h + 9, n = h * w;
    void *in = random_floats(n), *planes[5];
    for (int i = 0; i < 5; i++)
        planes[i] = random_floats(n);
    float *out = random_floats(n);
    harris(h, w, in, planes[0], planes[1], planes[2], planes[3], planes[4], (void *)out);
    PRINT_ARRAY(out, n);
}
