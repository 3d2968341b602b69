/* Sums that may not start early, and loads that may or may not be copied ahead of the stores. */
#include <aecute.h>

#include "../support.h"

/* Each sum reads the element that the iteration just before has stored. */
static void sweep(int n, int beyond, const float *a, float *x)
{
    AE_KERNEL(whole_rows)
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int j = 0; j < n; j++)
            sum += a[i * n + j] * x[j];
        x[i] = sum / (float)n;
    }
    AE_KERNEL(past_the_diagonal)
    for (int i = 0; i < n - beyond; i++) {
        float sum = 0;
        for (int j = 0; j < i + beyond; j++)
            sum += a[i * n + j] * x[j];
        x[i] = sum / (float)n;
    }
    AE_KERNEL(reversed_history)
    for (int i = 1; i < n; i++) {
        float sum = 0;
        for (int j = 0; j < i; j++)
            sum += a[j] * x[i - 1 - j];
        x[i] = sum / (float)i;
    }
}

static void shift(int n, int by, unsigned *up, unsigned *down)
{
    AE_KERNEL(upwards)
    for (int i = 40; i < n - 40; i++) {
        up[i] += 3;
        up[i] ^= up[i + by] + up[i + 1];
    }
    AE_KERNEL(downwards)
    for (int i = n - 41; i >= 40; i--)
        if (down[i - by] & 1)
            down[i] += down[i - by];
}

static void shift_rows(int h, int w, unsigned a[h][w], unsigned *row)
{
    AE_KERNEL(binomials)
    for (int i = 1; i < h; i++)
        for (int j = w - 1; j > 0; j--)
            row[j] += row[j - 1];
    AE_KERNEL(with_a_border)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w - 1; x++)
            if (x < 3)
                a[y][x] = a[y][x + 1];
            else
                a[y][x] = a[y][x + 1] - row[x - 3];
}

int main(void)
{
    for (int n = 1; n < 90; n += 22) {
        float *x = random_floats(n);
        sweep(n, n % 3, random_floats((size_t)n * n), x);
        PRINT_ARRAY(x, n);
        unsigned *a = random_ints((size_t)n * 2 * n, 1000), *row = random_ints((size_t)2 * n, 1000);
        shift_rows(n, 2 * n, (void *)a, row);
        PRINT_ARRAY(a, 2 * n * n);
        PRINT_ARRAY(row, 2 * n);
    }
    for (int by = -33; by <= 33; by += by * by < 10 ? 1 : 10) {
        int n = 1200 + by;
        unsigned *up = random_ints(n, 1000), *down = random_ints(n, 1000);
        shift(n, by, up, down);
        PRINT_ARRAY(up, n);
        PRINT_ARRAY(down, n);
    }
}
