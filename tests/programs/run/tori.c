/* Time loops with periodic borders, written with remainders, masks, conditions and copies. argv[2] multiplies the
 * steps. */
#include <aecute.h>

#include "../support.h"

enum { SIDE = 64 };

static void ring(int steps, int n, float *a, float *b)
{
    AE_KERNEL(ring)
    for (int t = 0; t < steps; t++) {
        for (int i = 0; i < n; i++) {
            float sum = 0;
            for (int tap = -2; tap <= 2; tap++)
                sum += a[(i + tap + 2 * n) % n];
            b[i] = 0.2f * sum;
        }
        b[0] += 1;
        float *old = a;
        a = b;
        b = old;
    }
}

static void torus(int steps, int h, int w, float a[h][w], float b[h][w])
{
    AE_KERNEL(torus)
    for (int t = 0; t < steps; t++) {
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w; x++) {
                int up = y == 0 ? h - 1 : y - 1, down = y + 1 < h ? y + 1 : 0;
                int left = x ? x - 1 : w - 1, right = x == w - 1 ? 0 : x + 1;
                b[y][x] = 0.2f * (a[y][x] + a[up][x] + a[down][right] + a[up][left] + a[y][right]);
            }
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w; x++)
                a[y][x] = b[y][x];
    }
}

static void copied_borders(int steps, int h, int w, float *a, float *b)
{
    AE_KERNEL(copied_borders)
    for (int t = 0; t < steps; t++) {
        for (int x = 1; x <= w; x++) {
            a[x] = a[h * (w + 2) + x];
            a[(h + 1) * (w + 2) + x] = a[w + 2 + x];
        }
        for (int y = 0; y < h + 2; y++)
            a[y * (w + 2)] = a[y * (w + 2) + w];
        for (int y = 1; y <= h; y++)
            for (int x = 1; x <= w; x++)
                b[y * (w + 2) + x] = 0.5f * (a[(y - 1) * (w + 2) + x - 1] + a[(y + 1) * (w + 2) + x]);
        float *old = a;
        a = b;
        b = old;
    }
}

static void masked(int steps, float (*a)[SIDE], float (*b)[SIDE])
{
    AE_KERNEL(masked)
    for (int t = 0; t < steps; t++) {
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++)
                b[y][x] = 0.5f * (a[(y - 1) & (SIDE - 1)][x] + a[y][(x + 3) & (SIDE - 1)]);
        float(*old)[SIDE] = a;
        a = b;
        b = old;
    }
}

static void box(int steps, size_t d, size_t n, float (*a)[n][d], float (*b)[n][d])
{
    AE_KERNEL(box)
    for (int t = 0; t < steps; t++) {
        for (size_t z = 0; z < n; z++)
            for (size_t y = 0; y < n; y++)
                for (size_t x = 0; x < d; x++)
                    b[z][y][x] = 0.5f * (a[(z + 1) % n][y][(x + d - 1) % d] + a[z][(y + n - 1) % n][(x + 1) % d]);
        float(*old)[n][d] = a;
        a = b;
        b = old;
    }
}

int main(int argc, char **argv)
{
    int h = size_argument(argc, argv, 35), w = h + 9, steps = 3 * (argc > 2 ? atoi(argv[2]) : 1);
    size_t points = 5 * (size_t)w * w + SIDE * SIDE;
    float *a = random_floats(points), *b = random_floats(points);
    ring(steps, h * h, a, b);
    PRINT_ARRAY(b, points);
    torus(steps, h, w, (void *)a, (void *)b);
    PRINT_ARRAY(a, points);
    copied_borders(steps, h, w, a, b);
    masked(steps, (void *)a, (void *)b);
    PRINT_ARRAY(b, points);
    box(steps, 5, h, (void *)a, (void *)b);
    PRINT_ARRAY(a, points);
    PRINT_ARRAY(b, points);
}
