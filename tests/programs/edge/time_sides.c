/* may fall back */
/* Borders and points of a time loop that meet each other, overrun their rows or alias the grid. */
#include <aecute.h>

#include "../support.h"

enum { STEPS = 9 };

static inline void sweep(int h, int w, const float *a, float *b)
{
    for (int y = 1; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++)
            b[y * w + x] = 0.25f * (a[(y - 1) * w + x - 1] + a[(y + 1) * w + x + 1] + a[y * w + x - 1] + a[y * w + x]);
}

/* Later sides read what earlier ones stored; the last two loops do not keep to the rows. */
static void chained(int h, int w, int pitch, float *a, float *b)
{
    AE_KERNEL(chained)
    for (int t = 0; t < STEPS; t++) {
        sweep(h, w, a, b);
        for (int x = 0; x < w; x++) {
            b[x] = b[w + x];
            if (x % 3)
                b[w + x] = 0.5f * b[x];
            b[(h - 1) * w + x] += t == 5 ? b[x] : 1;
        }
        for (int i = 0; i < h - 1; i++)
            b[i * pitch + 1] *= 0.75f;
        if (t == 6)
            for (int i = 0; i < w; i++)
                b[w / 2 + i] += 1;
        sweep(h, w, b, a);
    }
}

/* A value that one side loads before another stores to its place. */
static void handed_on(int h, int w, float **a, float **b)
{
    AE_KERNEL(handed_on)
    for (int t = 0; t < STEPS; t++) {
        for (int y = 1; y < h - 1; y++)
            for (int x = 1; x < w - 1; x++)
                b[y][x] = 0.5f * (a[y - 1][x + 1] + a[y + 1][x - 1]);
        for (int y = 0; y < h; y++) {
            float left = b[y][0];
            b[y][0] = b[y][w - 2];
            b[y][w - 1] = left;
        }
        for (int x = 0; x < w; x++) {
            b[0][x] = b[1][x];
            b[h - 1][x] = b[h - 2][x];
        }
        b[h / 2][1] -= a[1][w / 2];
        float **old = a;
        a = b;
        b = old;
    }
}

static void faces(int n, float *a, float *b)
{
    AE_KERNEL(faces)
    for (int t = 0; t < STEPS; t++) {
        for (int z = 1; z < n - 1; z++)
            for (int y = 1; y < n - 1; y++)
                for (int x = 1; x < n - 1; x++)
                    b[(z * n + y) * n + x] =
                        a[((z - 1) * n + y + 1) * n + x - 1] - a[((z + 1) * n + y - 1) * n + x + 1];
        for (int z = 0; z < n; z++)
            for (int x = 0; x < n; x++) {
                b[z * n * n + x] = b[(z * n + 1) * n + x];
                b[(z * n + n - 1) * n + x] = b[(z * n + n - 2) * n + x];
            }
        for (int i = 0; i < n * n; i++) {
            b[i] = b[n * n + i];
            b[(n - 1) * n * n + i] = 1;
        }
        b[n * n + n + 1] += 1;
        float *old = a;
        a = b;
        b = old;
    }
}

/* The grid's partner is the kernel's own, data moves the source, and the record may lie anywhere. */
static float wandering(int h, int w, const int *places, float *a, float *record)
{
    float last = 0;
    AE_KERNEL(wandering)
    {
        float b[h * w];
        for (int i = 0; i < h * w; i++)
            b[i] = 0;
        for (int t = 0; t < STEPS; t++) {
            sweep(h, w, a, b);
            b[places[t]] += *record;
            record[t] = b[places[t + 1]] + a[w + 1];
            if (t == 4)
                last = record[t - 1];
            sweep(h, w, b, a);
            if (t % 2)
                *a = a[h * w - 1 - t];
        }
    }
    return last;
}

static void try_all(int h, int w)
{
    size_t n = (size_t)h * w;
    float *a = random_floats(2 * n), *record = random_floats(STEPS);
    for (int pitch = w - 1; pitch <= w + 1; pitch++)
        chained(h, w, pitch, a, a + n);
    chained(h, w, w, a, a + n - w);
    PRINT_ARRAY(a, 2 * n);
    float **rows = allocate(2 * (size_t)h, sizeof *rows);
    for (int y = 0; y < 2 * h; y++)
        rows[y] = a + (size_t)y * w;
    handed_on(h, w, rows, rows + h);
    PRINT_ARRAY(a, 2 * n);
    const int *places = random_ints(STEPS + 1, h * w);
    printf("%a\n", wandering(h, w, places, a, record));
    printf("%a\n", wandering(h, w, places, a, a + w));
    PRINT_ARRAY(a, n);
    PRINT_ARRAY(record, STEPS);
    float *cubes = random_floats(2 * (size_t)h * h * h);
    faces(h, cubes, cubes + (size_t)h * h * h);
    PRINT_ARRAY(cubes, 2 * h * h * h);
}

int main(void)
{
    try_all(3, 4);
    try_all(13, 70);
}
