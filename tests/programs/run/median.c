/* A median filter on tables of rows, by insertion into a local window. */
#include <aecute.h>

#include "../support.h"

static void median(int h, int w, int radius, float **in, float **out)
{
    AE_KERNEL(median)
    AE_SHAPE(in, h, w)
    AE_SHAPE(out, h, w)
    AE_ASSUME(radius >= 0)
    AE_SPECIALIZE(radius, 1)
    for (int y = radius; y < h - radius; y++)
        for (int x = radius; x < w - radius; x++) {
            AE_SPACE(y, x);
            AE_TILE(0, 8 * radius);
            AE_READS(in[AE_AROUND(y, radius)][AE_AROUND(x, radius)]);
            AE_WRITES(out[y][x]);
            float window[(2 * radius + 1) * (2 * radius + 1)];
            int count = 0;
            for (int v = y - radius; v <= y + radius; v++)
                for (int u = x - radius; u <= x + radius; u++) {
                    int at = count++;
                    while (at > 0 && window[at - 1] > in[v][u]) {
                        window[at] = window[at - 1];
                        at--;
                    }
                    window[at] = in[v][u];
                }
            out[y][x] = window[count / 2];
        }
}

int main(int argc, char **argv)
{
    int h = size_argument(argc, argv, 29) + 2, w = h + 20;
    float **in = allocate(h, sizeof *in), **out = allocate(h, sizeof *out);
    for (int y = 0; y < h; y++) {
        in[y] = random_floats(w);
        out[y] = random_floats(w);
    }
    for (int radius = 1; radius <= 2; radius++) {
        median(h, w, radius, in, out);
        for (int y = 0; y < h; y++)
            PRINT_ARRAY(out[y], w);
    }
}
