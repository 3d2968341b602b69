/* Iterated stencils whose steps also set borders and single points. None of that ends a run of time tiles. */
#include <aecute.h>

#include "../support.h"

enum { STEPS = 30, PITCH = 640 };

static void opposite(int n, double (*a)[n], double (*b)[n])
{
    AE_KERNEL(opposite)
    for (int t = 0; t < STEPS; t++) {
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++)
                b[y][x] = 0.25 * (a[y - 1][x] + a[y + 1][x] + a[y][x - 1] + a[y][x + 1]);
        for (int x = 0; x < n; x++) {
            b[0][x] = b[1][x];
            b[n - 1][x] = b[n - 2][x];
        }
        for (int y = 0; y < n; y++) {
            b[y][0] = b[y][1];
            b[y][n - 1] = b[y][n - 2];
        }
        double(*old)[n] = a;
        a = b;
        b = old;
    }
}

static inline void sweep(int n, int pitch, const double *a, double *b)
{
    for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
            b[y * pitch + x] = 0.25 * (a[(y - 1) * pitch + x - 1] + a[(y + 1) * pitch + x + 1] + a[y * pitch + x - 1] +
                                       a[y * pitch + x + 1]);
}

static inline void step(int n, int pitch, double **a, double **b)
{
    double *old = *a, *next = *b;
    sweep(n, pitch, old, next);
    for (int x = 0; x < n; x++) {
        next[x] = next[pitch + x];
        next[(n - 1) * pitch + x] = 0.5 * next[(n - 2) * pitch + x];
    }
    for (int y = 0; y < n; y++) {
        next[y * pitch] = next[y * pitch + 1];
        next[y * pitch + n - 1] = next[y * pitch + n - 2];
    }
    *a = next;
    *b = old;
}

static void flat(int n, double *a, double *b)
{
    AE_KERNEL(flat)
    for (int t = 0; t < STEPS; t++)
        step(n, n, &a, &b);
}

static void constant(int n, double *a, double *b)
{
    AE_KERNEL(constant)
    for (int t = 0; t < STEPS; t++)
        step(n, PITCH, &a, &b);
}

/* A source, a corner and a receiver. */
static void points(int n, double *a, double *b, double *record)
{
    AE_KERNEL(points)
    for (int t = 0; t < STEPS; t++) {
        sweep(n, n, a, b);
        b[n / 2 * n + n / 3] += t;
        b[0] = 0.5 * (b[1] + b[n + 1]);
        record[t] = b[n / 2 * n + n / 3 + 1];
        double *old = a;
        a = b;
        b = old;
    }
}

static void ends(int n, double *a, double *b)
{
    AE_KERNEL(ends)
    for (int t = 0; t < STEPS; t++) {
        for (int x = 1; x < n - 1; x++)
            b[x] = 0.5 * (a[x - 1] + a[x + 1]);
        b[0] = b[1];
        b[n - 1] = b[n - 2];
        double *old = a;
        a = b;
        b = old;
    }
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 27) + 2;
    size_t size = (size_t)n * (n < PITCH ? PITCH : n);
    double *a = random_doubles(size), *b = random_doubles(size), *record = random_doubles(STEPS);
    opposite(n, (void *)a, (void *)b);
    PRINT_ARRAY(a, size);
    flat(n, a, b);
    PRINT_ARRAY(a, size);
    constant(n < PITCH ? n : PITCH, a, b);
    PRINT_ARRAY(a, size);
    points(n, a, b, record);
    PRINT_ARRAY(record, STEPS);
    ends(n, a, b);
    PRINT_ARRAY(a, size);
    PRINT_ARRAY(b, size);
}
