/* Stencils of many shapes, for the targets that pass halos between tiles: uneven, wide, reversed, strided, clamped,
 * guarded, in one to three dimensions, of several inputs and element types. */
#include <aecute.h>

#include "../support.h"

#include <stddef.h>

typedef struct {
    uint8_t r, g, b;
} pixel;

static int clamp(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

static void uneven(int h, int w, const short in[h][w], short out[h][w])
{
    AE_KERNEL(uneven)
    for (int y = 3; y < h; y++)
        for (int x = 1; x < w - 5; x++)
            out[y][x] = (short)(in[y - 3][x + 5] - in[y][x - 1] + 2 * in[y - 1][x]);
}

static void wide(int h, int w, int k, const float *in, float *out)
{
    AE_KERNEL(wide)
    for (int y = k; y < h - k; y++)
        for (int x = k; x < w - k; x++) {
            AE_SPACE(y, x);
            AE_TILE(3, 2);
            float sum = 0;
            for (int u = -k; u <= k; u++)
                for (int v = -k; v <= k; v++)
                    sum += in[(y + u) * w + x + v];
            out[y * w + x] = sum;
        }
}

static void reversed(int h, int w, const int in[h][w], int out[h][w])
{
    AE_KERNEL(reversed)
    for (int y = 1; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++)
            out[y][x] = in[h - y][w - 2 - x] - in[h - 2 - y][w - x];
}

static void transposed(int h, int w, const double in[h][w], double out[w][h])
{
    AE_KERNEL(transposed)
    for (int x = 1; x < w - 1; x++)
        for (int y = 1; y < h - 1; y++)
            out[x][y] = in[y - 1][x - 1] / 3 + in[y + 1][x + 1];
}

static void halved(int h, int w, const float in[h][w], float out[h][w])
{
    AE_KERNEL(halved)
    for (int y = 0; y < (h - 1) / 2; y++)
        for (int x = 0; x < (w - 1) / 2; x++)
            out[y][x] = in[2 * y][2 * x] + in[2 * y + 2][2 * x + 1] + in[2 * y + 1][2 * x + 2];
}

static void clamped(int h, int w, const pixel *in, pixel *out)
{
    AE_KERNEL(clamped)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            int r = 0, b = 0;
            for (int u = -2; u <= 2; u++)
                for (int v = -2; v <= 2; v++) {
                    pixel near = in[clamp(y + u, 0, h - 1) * w + clamp(x + v, 0, w - 1)];
                    r += near.r;
                    b += near.b;
                }
            out[y * w + x].r = (uint8_t)(r / 25);
            out[y * w + x].b = (uint8_t)(b / 25);
        }
}

static void guarded(int h, int w, const float in[h][w], const float other[h][w], const float c[3][3], float out[h][w])
{
    AE_KERNEL(guarded)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            float sum = other[y][x];
            for (int u = -1; u <= 1; u++)
                for (int v = -1; v <= 1; v++)
                    if (y + u >= 0 && y + u < h && x + v >= 0 && x + v < w)
                        sum += c[u + 1][v + 1] * in[y + u][x + v];
            if (sum > 2)
                out[y][x] = sum;
        }
}

static void mirrored(int h, int w, int k, const uint8_t *in, const float *c, float *out)
{
    AE_KERNEL(mirrored)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            float sum = 0;
            for (int u = 0; u <= 2 * k; u++) {
                int row = clamp(abs(y + k - u), 0, h - 1);
                for (int v = -k; v <= k; v++)
                    sum += c[u] * (float)in[row * w + (x + v + k * w) % w];
            }
            out[y * w + x] = sum;
        }
}

static void skipping(int h, int w, const int in[h][w], int out[h][w])
{
    AE_KERNEL(skipping)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            int sum = in[y][x];
            for (int u = -1; u <= 2; u++) {
                if (y - u < 0 || h <= y - u)
                    continue;
                for (int v = -2; v <= 0; v++)
                    if (x + v > 0 && in[y - u][x + v] % 3)
                        sum += 1000 / (1 + in[y - u][x + v]);
            }
            out[y][x] = sum;
        }
}

/* The count is the same in all iterations but for the guard. */
static void averaged(int h, int w, const int in[h][w], int out[h][w])
{
    AE_KERNEL(averaged)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            int sum = 0, count = 0;
            for (int v = -2; v <= 2; v++)
                if (x + v >= 0 && x + v < w) {
                    sum += in[y][x + v];
                    count++;
                }
            out[y][x] = sum * 256 / count;
        }
}

static void channels(int h, int w, const uint8_t in[h][w][3], uint8_t out[h][w][3])
{
    AE_KERNEL(channels)
    for (int y = 1; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++)
            for (int c = 0; c < 3; c++)
                out[y][x][c] = (uint8_t)((in[y - 1][x - 1][c] + in[y][x][c] + 2 * in[y + 1][x + 1][c]) >> 2);
}

static void rows(int h, int w, float *const *in, float *const *out)
{
    AE_KERNEL(rows)
    for (int y = 1; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++)
            out[y][x] = in[y - 1][x] + in[y + 1][x] - in[y][x - 1] - in[y][x + 1];
}

static void line(int n, int taps, const float *in, const float *c, float *out)
{
    AE_KERNEL(line)
    for (int i = 0; i <= n - taps; i++) {
        float sum = 0;
        for (int t = 0; t < taps; t++)
            sum += c[t] * in[i + t];
        out[i] = sum;
    }
}

static void volume(int n, const float in[n][n][n], float out[n][n][n])
{
    AE_KERNEL(volume)
    for (int z = 1; z < n - 1; z++)
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++)
                out[z][y][x] = in[z - 1][y - 1][x - 1] + in[z][y][x] + in[z + 1][y + 1][x + 1];
}

static float **row_table(int h, int w, float *elements)
{
    float **table = allocate(h, sizeof *table);
    for (int y = 0; y < h; y++)
        table[y] = elements + (ptrdiff_t)(h - 1 - y) * w;
    return table;
}

#define TRY(T, count, ...)                        \
    do {                                          \
        void *out = allocate(count, sizeof(T));   \
        __VA_ARGS__;                              \
        print_hash(#T, out, (count) * sizeof(T)); \
    } while (0)

int main(int argc, char **argv)
{
    int h = size_argument(argc, argv, 45), w = h + 22, side = h / 2 + 1;
    size_t area = (size_t)h * w, cube = (size_t)side * side * side;
    void *floats = random_floats(area), *others = random_floats(area), *bytes = random_bytes(3 * area, 256);
    TRY(short, area, uneven(h, w, random_bytes(2 * area, 256), out));
    TRY(float, area, wide(h, w, 7, floats, out));
    TRY(int, area, reversed(h, w, random_ints(area, 1000), out));
    TRY(double, area, transposed(h, w, random_doubles(area), out));
    TRY(float, area, halved(h, w, floats, out));
    TRY(pixel, area, clamped(h, w, bytes, out));
    TRY(float, area, guarded(h, w, floats, others, random_floats(9), out));
    TRY(float, area, mirrored(h, w, 2, bytes, random_floats(5), out));
    TRY(int, area, skipping(h, w, random_ints(area, 1000), out));
    TRY(int, area, averaged(h, w, random_ints(area, 1000), out));
    TRY(pixel, area, channels(h, w, bytes, out));
    TRY(float, area, rows(h, w, row_table(h, w, floats), row_table(h, w, out)));
    TRY(float, area, line(h * w, 9, floats, random_floats(9), out));
    TRY(float, cube, volume(side, random_floats(cube), out));
    return 0;
}
