/* The kernels whose modelled cycles the benchmark reports. Arguments: a kernel's name, a size, and the steps. */
#include <aecute.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FOR(counter, end) for (int counter = 0; counter < (end); counter++)
#define FOR_INTERIOR             \
    for (int y = 1; y <= n; y++) \
        for (int x = 1; x <= n; x++)
#define FIVE_POINTS (0.2f * (a[y][x] + a[y][x - 1] + a[y][x + 1] + a[y - 1][x] + a[y + 1][x]))

static void stencil(int n, int steps, float (*a)[n + 2], float (*b)[n + 2])
{
    AE_KERNEL(stencil)
    FOR(t, steps)
    {
        FOR_INTERIOR
        b[y][x] = FIVE_POINTS;
        float(*old)[n + 2] = a;
        a = b;
        b = old;
    }
}

static void converging(int n, int steps, float (*a)[n + 2], float (*b)[n + 2])
{
    float change = INFINITY;
    AE_KERNEL(converging)
    for (int t = 0; t < steps && change > 1e-6f; t++) {
        change = 0;
        FOR_INTERIOR
        {
            b[y][x] = FIVE_POINTS;
            change = fmaxf(change, fabsf(b[y][x] - a[y][x]));
        }
        float(*old)[n + 2] = a;
        a = b;
        b = old;
    }
    printf("%a\n", change);
}

static void products(const char *order, int n, float a[n][n], float b[n][n], float c[n][n])
{
    if (!strcmp(order, "ijk")) {
        AE_KERNEL(ijk)
        FOR(i, n)
        FOR(j, n)
        {
            float sum = 0;
            FOR(k, n)
            sum += a[i][k] * b[k][j];
            c[i][j] = sum;
        }
    } else if (!strcmp(order, "ikj")) {
        AE_KERNEL(ikj)
        FOR(i, n)
        FOR(k, n)
        FOR(j, n)
        c[i][j] += a[i][k] * b[k][j];
    } else {
        AE_KERNEL(kji)
        FOR(k, n)
        FOR(j, n)
        FOR(i, n)
        c[i][j] += a[i][k] * b[k][j];
    }
}

static void sum(int count, const uint32_t *values)
{
    uint32_t total = 0;
    AE_KERNEL(sum)
    FOR(i, count)
    total += values[i];
    printf("%u\n", total);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;
    int n = atoi(argv[2]), steps = atoi(argv[3]);
    size_t points = (size_t)(n + 2) * (size_t)(n + 2);
    float *all = calloc(3 * points, sizeof(float) + sizeof(uint32_t));
    if (!all)
        return EXIT_FAILURE;
    uint32_t *bits = (uint32_t *)(all + 3 * points), hash = 0;
    for (size_t i = 0; i < 3 * points; i++)
        all[i] = (float)(bits[i] = i * 7919 % 251) / 7;

    if (!strcmp(argv[1], "stencil"))
        stencil(n, steps, (void *)all, (void *)(all + points));
    else if (!strcmp(argv[1], "converging"))
        converging(n, steps, (void *)all, (void *)(all + points));
    else if (!strcmp(argv[1], "sum"))
        sum(n * n, bits);
    else
        products(argv[1], n, (void *)all, (void *)(all + points), (void *)(all + 2 * points));

    memcpy(bits, all, 3 * points * sizeof *bits);
    for (size_t i = 0; i < 3 * points; i++)
        hash = 31 * hash + bits[i];
    printf("%x\n", hash);
    free(all);
    return EXIT_SUCCESS;
}
