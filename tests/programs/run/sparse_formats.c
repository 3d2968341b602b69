/* Sparse matrix-vector products with no annotation but the kernel: padded ELLPACK, and scattered coordinates. */
#include <aecute.h>

#include "../support.h"

static void ellpack(int n, int width, const int *column, const float *value, const float *x, float *y)
{
    AE_KERNEL(ellpack)
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int k = 0; k < width; k++) {
            int j = column[k * n + i];
            if (j < 0)
                break;
            sum += value[k * n + i] * x[j];
        }
        y[i] = sum;
    }
}

static void coordinates(long entries, const int *row, const int *column, const float *value, const float *x, float *y)
{
    AE_KERNEL(coordinates)
    for (long e = 0; e < entries; e++)
        y[row[e]] += value[e] * x[column[e]];
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 211), width = 7;
    size_t entries = (size_t)n * width;
    int *row = random_ints(entries, n), *column = random_ints(entries, n);
    float *value = random_floats(entries), *x = random_floats(n), *y = random_floats(n);
    coordinates(entries, row, column, value, x, y);
    PRINT_ARRAY(y, n);
    for (size_t e = 3; e < entries; e += 11)
        column[e] = -1;
    ellpack(n, width, column, value, x, y);
    PRINT_ARRAY(y, n);
}
