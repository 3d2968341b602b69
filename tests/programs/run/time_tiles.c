/* Iterated stencils in the many ways that people write them. With AECUTE_TIME_TILING=always, each is tiled in time. */
#include <aecute.h>
#include <string.h>

#include "../support.h"

static int clamp(int v, int low, int high)
{
    return v < low ? low : v > high ? high : v;
}

static void swapped(int steps, int h, int w, float *a, float *b)
{
    AE_KERNEL(swapped)
    for (int t = 0; t < steps; t++) {
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w; x++)
                b[y * w + x] = 0.3f * (a[clamp(y - 2, 0, h - 1) * w + x] + a[clamp(y + 1, 0, h - 1) * w + x] +
                                       a[y * w + clamp(x + 3, 0, w - 1)]);
        float *old = a;
        a = b;
        b = old;
    }
}

/* Rows behind tables, a copy back, borders that follow the interior, and a source that the host stores. */
static void copied(int steps, int h, int w, double **u, double **next)
{
    AE_KERNEL(copied)
    for (int t = 0; t < steps; t++) {
        if (t % 5 == 4)
            u[h / 2][w / 2] += u[1][1];
        for (int y = 1; y < h - 1; y++)
            for (int x = 1; x < w - 1; x++)
                next[y][x] = 0.25 * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1]);
        for (int y = 1; y < h - 1; y++)
            for (int x = 1; x < w - 1; x++)
                u[y][x] = next[y][x];
        for (int y = 0; y < h; y++) {
            u[y][0] = u[y][1];
            u[y][w - 1] = u[y][w - 2];
        }
        for (int x = 0; x < w; x++)
            u[h - 1][x] = u[h - 2][x];
    }
}

/* Three levels of time in one array, and a test of convergence now and then. */
static int waves(int steps, int n, int u[3][n])
{
    int largest = 0;
    AE_KERNEL(waves)
    for (int t = 2; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            u[t % 3][i] = (u[(t - 1) % 3][i - 1] + u[(t - 1) % 3][i + 1] - u[(t - 2) % 3][i]) % 1000;
        if (t % 8 == 0)
            for (int i = 0; i < n; i++)
                largest += u[t % 3][i];
    }
    return largest;
}

typedef struct {
    float u, v;
} Mixture;

/* Two sweeps a step, over members; and the same memory under a second name, with longer rows. */
static void reacting(int steps, int h, int w, Mixture a[h][w], Mixture b[h][w], float *alias)
{
    AE_KERNEL(reacting)
    for (int t = 0; t < steps; t++) {
        for (int y = 1; y < h - 1; y++)
            for (int x = 1; x < w - 1; x++) {
                b[y][x].u = 0.5f * (a[y - 1][x].u + a[y][x + 1].v);
                b[y][x].v = 0.5f * (a[y + 1][x].v + a[y][x - 1].u);
            }
        for (int y = 1; y < h - 1; y++)
            for (int x = 1; x < w - 1; x++) {
                a[y][x].u = 0.5f * (b[y + 1][x + 1].u + b[y][x].v);
                a[y][x].v = 0.5f * (b[y - 1][x - 1].v + b[y][x].u);
            }
        for (int y = 0; y < h / 2; y++)
            for (int x = 0; x < w; x++)
                alias[y * 4 * w + x] *= 0.9f;
    }
}

/* Joined sides leave tiles their full width. Once top and bottom are joined too, a step needs all of the one before. */
static void torus(int steps, int h, int w, float a[h][w], float b[h][w])
{
    AE_KERNEL(torus)
    for (int t = 0; t < steps; t++) {
        for (int y = 1; y < h - 1; y++)
            for (int x = 0; x < w; x++)
                b[y][x] = 0.3f * (a[y - 1][x] + a[y + 1][x] + a[y][(x + 1) % w]);
        for (int y = 1; y < h - 1; y++)
            for (int x = 0; x < w; x++)
                a[y][x] = b[y][(x + w - 1) % w];
        if (t > 3)
            for (int x = 0; x < w; x++) {
                a[0][x] = b[h - 2][x];
                a[h - 1][x] = b[1][x];
            }
    }
}

/* The border by a branch, and a copy back that knows nothing of rows. */
static void whole(int steps, int h, int w, float *a, float *b)
{
    AE_KERNEL(whole)
    for (int t = 0; t < steps; t++) {
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w; x++)
                if (y == 0 || x == 0 || y == h - 1 || x == w - 1)
                    b[y * w + x] = a[y * w + x];
                else
                    b[y * w + x] = 0.5f * (a[(y - 1) * w + x + 1] + a[(y + 1) * w + x - 1]);
        memcpy(a, b, sizeof *a * h * w);
    }
}

static double **rows_of(int h, int w)
{
    double **rows = allocate(h, sizeof *rows);
    for (int y = 0; y < h; y++)
        rows[y] = random_doubles(w);
    return rows;
}

int main(int argc, char **argv)
{
    int h = size_argument(argc, argv, 27) + 2, w = h + 30;
    size_t n = (size_t)h * w;
    float *a = random_floats(2 * n), *b = random_floats(2 * n), *c = random_floats(2 * n);
    swapped(7, h, w, a, a + n);
    PRINT_ARRAY(a, 2 * n);

    double **u = rows_of(h, w), **next = rows_of(h, w);
    copied(11, h, w, u, next);
    for (int y = 0; y < h; y++) {
        PRINT_ARRAY(u[y], w);
        PRINT_ARRAY(next[y], w);
    }

    int *levels = random_ints(3 * n, 1000);
    printf("%d\n", waves(20, (int)n, (void *)levels));
    PRINT_ARRAY(levels, 3 * n);

    reacting(4, h, w, (void *)a, (void *)b, c);
    reacting(4, h, w, (void *)a, (void *)b, a);
    PRINT_ARRAY(a, 2 * n);
    PRINT_ARRAY(b, 2 * n);

    whole(6, h, w, a, b);
    torus(9, 2 * h, w, (void *)a, (void *)c);
    PRINT_ARRAY(a, 2 * n);
}
