/* Alignments and distances that keep a row or two: swapped, copied, chosen by parity, or rolling. */
#include <aecute.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "../support.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static int swapped(int m, int n, const char *a, const char *b, int *previous, int *current)
{
    AE_KERNEL(swapped)
    {
        for (int j = 0; j <= n; j++)
            previous[j] = j;
        for (int i = 0; i < m; i++) {
            current[0] = i + 1;
            for (int j = 0; j < n; j++)
                current[j + 1] = MIN(MIN(previous[j + 1], current[j]) + 1, previous[j] + (a[i] != b[j]));
            int *spare = previous;
            previous = current;
            current = spare;
        }
    }
    return previous[n];
}

static float warped(size_t m, size_t n, const float *x, const float *y, float *above, float *here)
{
    AE_KERNEL(warped)
    for (size_t i = 1; i <= m; i++) {
        float *spare = above;
        above = here;
        here = spare;
        here[0] = INFINITY;
        float sample = x[i - 1];
        for (size_t j = 1; j <= n; j++)
            here[j] = fabsf(sample - y[j - 1]) + fminf(above[j - 1], fminf(above[j], here[j - 1]));
    }
    return here[n];
}

static void copied(int m, int n, const char *a, const char *b, short *previous, short *current)
{
    AE_KERNEL(copied)
    for (int i = 1; i <= m; i++) {
        current[0] = 0;
        for (int j = 1; j <= n; j++)
            if (a[i - 1] == b[j - 1])
                current[j] = (short)(previous[j - 1] + 1);
            else
                current[j] = MAX(previous[j], current[j - 1]);
        memcpy(previous, current, (n + 1) * sizeof *current);
    }
}

static void by_parity(int m, int n, const char *a, const char *b, int h[2][n + 1], int *flat)
{
    AE_KERNEL(by_parity)
    {
        for (int i = 1; i <= m; i++) {
            h[i % 2][0] = -2 * i;
            for (int j = 1; j <= n; j++)
                h[i % 2][j] = MAX(h[(i - 1) % 2][j - 1] + (a[i - 1] == b[j - 1] ? 1 : -1),
                                  MAX(h[(i - 1) % 2][j], h[i % 2][j - 1]) - 2);
        }
        for (int i = 0; i < m; i++) {
            int *here = flat + (i & 1) * (n + 1);
            const int *above = flat + ((i & 1) ^ 1) * (n + 1);
            here[0] = above[0] + 1;
            for (int j = 1; j <= n; j++)
                here[j] = MIN(above[j], here[j - 1]) + (a[i] ^ b[j - 1]);
        }
    }
}

static int toggled(int m, int n, const char *a, const char *b, int h[2][n + 1], int here)
{
    int result;
    AE_KERNEL(toggled)
    {
        for (int i = 0; i < m; i++) {
            here = 1 - here;
            h[here][0] = i;
            for (int j = 1; j <= n; j++)
                h[here][j] = MIN(h[1 - here][j - 1] + (a[i] != b[j - 1]), MIN(h[1 - here][j], h[here][j - 1]) + 1);
        }
        int old = 0, new = 1;
        for (int i = 0; i < m; i++) {
            for (int j = 1; j <= n; j++)
                h[new][j] = a[i] == b[j - 1] ? h[old][j - 1] + 1 : MAX(h[old][j], h[new][j - 1]);
            old = new;
            new = !new;
        }
        result = h[old][n] + here;
    }
    return result;
}

/* The best of each row, and the first best of the last column. */
static void semi_global(int m, int n, const char *a, const char *b, int *h, int *f, int *row_best)
{
    int best = INT_MIN, best_row = -1;
    AE_KERNEL(semi_global)
    AE_SCRATCH(f)
    for (int i = 0; i < m; i++) {
        int diagonal = 0, e = INT_MIN / 2;
        row_best[i] = INT_MIN;
        for (int j = 1; j <= n; j++) {
            e = MAX(e, h[j - 1] - 3) - 1;
            f[j] = MAX(f[j], h[j] - 3) - 1;
            int paired = diagonal + (a[i] == b[j - 1] ? 2 : -1);
            diagonal = h[j];
            h[j] = MAX(paired, MAX(e, f[j]));
            if (h[j] > row_best[i])
                row_best[i] = h[j];
        }
        if (h[n] > best) {
            best = h[n];
            best_row = i;
        }
    }
    printf("best %d in row %d\n", best, best_row);
}

static void run(int m, int n)
{
    char *a = random_bytes(m, 4), *b = random_bytes(n, 4);
    int *rows = random_ints(2 * (n + 1), 9), *flat = random_ints(2 * (n + 1), 9), *best = random_ints(m, 9);
    printf("%d\n", swapped(m, n, a, b, rows, rows + n + 1));
    PRINT_ARRAY(rows, 2 * (n + 1));
    by_parity(m, n, a, b, (int(*)[n + 1]) rows, flat);
    PRINT_ARRAY(rows, 2 * (n + 1));
    PRINT_ARRAY(flat, 2 * (n + 1));
    printf("%d\n", toggled(m, n, a, b, (int(*)[n + 1]) flat, m & 1));
    PRINT_ARRAY(flat, 2 * (n + 1));
    semi_global(m, n, a, b, rows, flat, best);
    PRINT_ARRAY(rows, n + 1);
    PRINT_ARRAY(best, m);

    float *x = random_floats(m), *y = random_floats(n), *costs = random_floats(2 * (n + 1));
    printf("%a\n", warped(m, n, x, y, costs, costs + n + 1));
    PRINT_ARRAY(costs, 2 * (n + 1));
    short *lengths = allocate(2 * (n + 1), sizeof *lengths);
    copied(m, n, a, b, lengths, lengths + n + 1);
    PRINT_ARRAY(lengths, 2 * (n + 1));
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 150);
    run(n + 23, n);
    run(n, n + 70);
    run(3, 0);
    run(0, 3);
}
