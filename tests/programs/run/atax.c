/* y = A' (A x), with size_t counters and a row pointer taken in the body. */
#include <aecute.h>

#include "../support.h"

static void atax(size_t rows, size_t cols, const double *restrict A, const double *restrict x, double *restrict y)
{
    AE_KERNEL(atax)
    {
        for (size_t j = 0; j < cols; j++)
            y[j] = 0;
        for (size_t i = 0; i < rows; i++) {
            const double *row = A + i * cols;
            double dot = 0;
            for (size_t j = 0; j < cols; j++)
                dot += row[j] * x[j];
            for (size_t j = 0; j < cols; j++)
                y[j] += row[j] * dot;
        }
    }
}

int main(int argc, char **argv)
{
    size_t rows = size_argument(argc, argv, 83), cols = rows + 18;
    double *A = random_doubles(rows * cols), *x = random_doubles(cols), *y = random_doubles(cols);
    atax(rows, cols, A, x, y);
    PRINT_ARRAY(y, cols);
}
