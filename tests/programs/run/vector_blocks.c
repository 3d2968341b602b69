/* Windows over an image, at every width and height around those of a block: rows walked in either direction, sums kept
 * in memory, and borders that are clamped, mirrored, periodic or left out. */
#include "../support.h"
#include <aecute.h>

static void flipped(int h, int w, int k, const float *in, const float *c, float *out)
{
    AE_KERNEL(flipped)
    for (int y = k; y < h - k; y++)
        for (int x = k; x < w - k; x++) {
            out[y * w + x] = 0;
            for (int u = -k; u <= k; u++)
                for (int v = -k; v <= k; v++)
                    out[y * w + x] += c[(k + u) * (2 * k + 1) + k + v] * in[(y - u) * w + x - v];
        }
}

static void padded(int h, int w, int k, const double in[h][w], double out[h][w])
{
    AE_KERNEL(padded)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            double sum = out[y][x];
            for (int u = -k; u <= k; u++)
                for (int v = -k; v <= k; v++)
                    if (y + u >= 0 && y + u < h && x + v >= 0 && x + v < w)
                        sum = sum * 0.75 + in[y + u][x + v];
            out[y][x] = sum;
        }
}

static void clamped(int h, int w, const float in[h][w], float out[h][w])
{
    AE_KERNEL(clamped)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            float sum = 0;
            for (int u = -1; u <= 2; u++)
                for (int v = -2; v <= 1; v++) {
                    int row = y + u, column = x + v;
                    if (row < 0)
                        row = 0;
                    if (row > h - 1)
                        row = h - 1;
                    column = column < 0 ? -column : column;
                    column = column >= w ? w - 1 : column;
                    sum = in[row][column] - 0.5f * sum;
                }
            out[y][x] = sum;
        }
}

static void periodic(int h, int w, const int in[h][w], int out[h][w])
{
    AE_KERNEL(periodic)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            out[y][x] = in[(y + 1) % h][x] + 2 * in[(y + h - 1) % h][(x + 1) % w] - in[y][(x + w - 1) % w];
}

static void shrinking(int h, int w, int k, const float in[h][w], float out[h][w])
{
    AE_KERNEL(shrinking)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            float sum = 0;
            for (int u = y > k ? y - k : 0; u <= (y + k < h ? y + k : h - 1); u++)
                for (int v = x > k ? x - k : 0; v <= (x + k < w ? x + k : w - 1); v++)
                    sum = 0.5f * sum + in[u][v] * (float)(v - u);
            out[y][x] = sum;
        }
}

enum { ROWS = 3, GAP = 2048, WIDTH = 2063 };

/* The box of `out` is larger than a cache and its rows are long, so its few stores go past the cache. */
static void streamed(int w, const float in[ROWS][w], float (*out)[w])
{
    AE_KERNEL(streamed)
    for (int y = 0; y < ROWS; y++)
        for (int x = 1; x < w; x++)
            out[GAP * y][x] = in[y][x] - in[y][x - 1];
}

static void try_size(int h, int w)
{
    size_t count = (size_t)h * w;
    float *in = random_floats(count), *out = random_floats(count), *c = random_floats(25);
    double *wide = random_doubles(count), *wide_out = random_doubles(count);
    int *cells = random_ints(count, 1000), *next = random_ints(count, 1000);
    for (int k = 0; k <= 2; k++) {
        flipped(h, w, k, in, c, out);
        PRINT_ARRAY(out, count);
        shrinking(h, w, k, (void *)in, (void *)out);
        PRINT_ARRAY(out, count);
        padded(h, w, k, (void *)wide, (void *)wide_out);
        PRINT_ARRAY(wide_out, count);
    }
    clamped(h, w, (void *)in, (void *)out);
    PRINT_ARRAY(out, count);
    periodic(h, w, (void *)cells, (void *)next);
    PRINT_ARRAY(next, count);
}

int main(int argc, char **argv)
{
    int widest = size_argument(argc, argv, 140);
    for (int w = 1; w <= widest; w++)
        try_size(1 + w % 14, w);
    /* Long enough for blocks to align their stores. */
    try_size(9, 7 * widest + 3);

    float(*far)[WIDTH] = allocate((size_t)ROWS * GAP, sizeof *far);
    streamed(WIDTH, random_floats((size_t)ROWS * WIDTH), far);
    for (size_t y = 0; y < ROWS; y++)
        PRINT_ARRAY(far[GAP * y], WIDTH);
    return 0;
}
