/* A transposition blocked by hand, then a square one in place. */
#include <aecute.h>

#include "../support.h"

#define BLOCK 16
#define MIN(a, b) ((a) < (b) ? (a) : (b))

static void transpose(int rows, int cols, const float *from, float *to)
{
    AE_KERNEL(transpose)
    for (int ii = 0; ii < rows; ii += BLOCK)
        for (int jj = 0; jj < cols; jj += BLOCK)
            for (int i = ii; i < MIN(ii + BLOCK, rows); i++)
                for (int j = jj; j < jj + BLOCK && j < cols; j++)
                    to[j * rows + i] = from[i * cols + j];
}

static void transpose_in_place(int n, float a[n][n])
{
    AE_KERNEL(transpose_in_place)
    for (int i = 0; i < n - 1; i++)
        for (int j = i + 1; j < n; j++) {
            float held = a[i][j];
            a[i][j] = a[j][i];
            a[j][i] = held;
        }
}

int main(int argc, char **argv)
{
    size_t rows = size_argument(argc, argv, 75), cols = rows + 26;
    float *from = random_floats(rows * cols), *to = random_floats(rows * cols);
    transpose(rows, cols, from, to);
    PRINT_ARRAY(to, rows * cols);
    transpose_in_place(rows, (void *)to);
    PRINT_ARRAY(to, rows * cols);
}
