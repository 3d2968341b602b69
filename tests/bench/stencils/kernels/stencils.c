/* The stencils, written as people write them. VARIANT names the list of this build. */
#include "tests/bench/stencils/kernels/stencils.h"

#include <aecute.h>

static void swapping(int steps, int n, void *first, void *second, void *unused)
{
    (void)unused;
    float(*a)[n] = first, (*b)[n] = second;
    AE_KERNEL(swapping)
    for (int t = 0; t < steps; t++) {
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++)
                b[y][x] = 0.25f * (a[y - 1][x] + a[y][x - 1] + a[y][x + 1] + a[y + 1][x]);
        float(*old)[n] = a;
        a = b;
        b = old;
    }
}

static void two_sweeps(int steps, int n, void *first, void *second, void *unused)
{
    (void)unused;
    double(*a)[n] = first, (*b)[n] = second;
    AE_KERNEL(two_sweeps)
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                b[i][j] = 0.2 * (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j] + a[i - 1][j]);
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                a[i][j] = 0.2 * (b[i][j] + b[i][j - 1] + b[i][j + 1] + b[i + 1][j] + b[i - 1][j]);
    }
}

static void copying_back(int steps, int n, void *first, void *second, void *unused)
{
    (void)unused;
    float *a = first, *b = second;
    AE_KERNEL(copying_back)
    for (int t = 0; t < steps; t++) {
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++) {
                float sum = 0;
                for (int u = -1; u <= 1; u++)
                    for (int v = -1; v <= 1; v++)
                        sum += a[(y + u) * n + x + v];
                b[y * n + x] = sum * (1.0f / 9);
            }
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++)
                a[y * n + x] = b[y * n + x];
    }
}

static void three_fields(int steps, int n, void *first, void *second, void *third)
{
    float(*ex)[n] = first, (*ey)[n] = second, (*hz)[n] = third;
    AE_KERNEL(three_fields)
    for (int t = 0; t < steps; t++) {
        for (int j = 0; j < n; j++)
            ey[0][j] = (float)t;
        for (int i = 1; i < n; i++)
            for (int j = 0; j < n; j++)
                ey[i][j] -= 0.5f * (hz[i][j] - hz[i - 1][j]);
        for (int i = 0; i < n; i++)
            for (int j = 1; j < n; j++)
                ex[i][j] -= 0.5f * (hz[i][j] - hz[i][j - 1]);
        for (int i = 0; i < n - 1; i++)
            for (int j = 0; j < n - 1; j++)
                hz[i][j] -= 0.7f * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
    }
}

#define HEAT(u, T)          \
    ((T)0.25 * u[z][y][x] + \
     (T)0.125 * (u[z - 1][y][x] + u[z + 1][y][x] + u[z][y - 1][x] + u[z][y + 1][x] + u[z][y][x - 1] + u[z][y][x + 1]))

static void parity(int steps, int n, void *both, void *unused, void *also_unused)
{
    (void)unused, (void)also_unused;
    float(*u)[n][n][n] = both;
    AE_KERNEL(parity)
    for (int t = 0; t < steps; t++)
        for (int z = 1; z < n - 1; z++)
            for (int y = 1; y < n - 1; y++)
                for (int x = 1; x < n - 1; x++)
                    u[(t + 1) % 2][z][y][x] = HEAT(u[t % 2], float);
}

static void swapping_3d(int steps, int n, void *first, void *second, void *unused)
{
    (void)unused;
    double(*a)[n][n] = first, (*b)[n][n] = second;
    AE_KERNEL(swapping_3d)
    for (int t = 0; t < steps; t++) {
        for (int z = 1; z < n - 1; z++)
            for (int y = 1; y < n - 1; y++)
                for (int x = 1; x < n - 1; x++)
                    b[z][y][x] = HEAT(a, double);
        double(*old)[n][n] = a;
        a = b;
        b = old;
    }
}

const StencilCase VARIANT[] = {
    {"5 points, pointers swapped", 2, sizeof(float), 4096, 24, swapping},
    {"5 points, two sweeps a step", 2, sizeof(double), 2800, 12, two_sweeps},
    {"9 points, copied back", 2, sizeof(float), 4001, 12, copying_back},
    {"Maxwell, three fields", 2, sizeof(float), 3500, 12, three_fields},
    {"7 points, levels by parity", 3, sizeof(float), 256, 16, parity},
    {"7 points, pointers swapped", 3, sizeof(double), 200, 16, swapping_3d},
    {0},
};
