/* Tries data that no small local memory holds: long rows, a large table, many bins, and local arrays that grow too
 * large. */
/* may fall back */
#include <aecute.h>

#include "../support.h"

enum { LONG = 30000, ROWS = 20 };

static void long_rows(const float a[ROWS][LONG], const float *x, float *y)
{
    AE_KERNEL(long_rows)
    for (int i = 0; i < ROWS; i++) {
        float dot = 0;
        for (int j = 0; j < LONG; j++)
            dot += a[i][j] * x[j];
        y[i] = dot;
    }
}

static void large_table(int n, const int *index, const double *table, double *out)
{
    AE_KERNEL(large_table)
    for (int i = 0; i < n; i++)
        out[i] = table[index[i]];
}

static void many_bins(int n, const int *index, int bins[LONG])
{
    AE_KERNEL(many_bins)
    for (int i = 0; i < n; i++)
        bins[index[i]] += i;
}

static void recurrence(int n, float *a)
{
    AE_KERNEL(recurrence)
    for (int i = 2; i < n; i++)
        a[i] = (a[i] + a[i / 2] + a[i - 1]) / 3;
}

/* Only the last iterations need too much, after earlier ones have stored their results. */
static int growing_locals(int n, int step, int *out)
{
    int total = 0;
    AE_KERNEL(growing_locals)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_TILE(1);
        int length = 1 + i * step, squares[length];
        for (int j = 0; j < length; j++)
            squares[j] = j % 100 * (j % 100);
        out[i] += squares[length / 2];
        total += squares[length - 1];
    }
    return total;
}

int main(void)
{
    float *x = random_floats(LONG), *y = allocate(ROWS, sizeof *y);
    int *index = random_ints(1000, LONG), *bins = allocate(LONG, sizeof *bins), *counts = random_ints(40, 100);
    double *gathered = allocate(1000, sizeof *gathered);
    long_rows(random_floats((size_t)ROWS * LONG), x, y);
    large_table(1000, index, random_doubles(LONG), gathered);
    many_bins(1000, index, bins);
    recurrence(LONG, x);
    printf("%d\n", growing_locals(40, 10, counts));
    printf("%d\n", growing_locals(40, 300, counts));
    PRINT_ARRAY(y, ROWS);
    PRINT_ARRAY(gathered, 1000);
    PRINT_ARRAY(bins, LONG);
    PRINT_ARRAY(x, LONG);
    PRINT_ARRAY(counts, 40);
    return 0;
}
