/* Forward and back substitution; the second loop counts down. */
#include <aecute.h>

#include "../support.h"

static void solve(int n, const double *lu, const double *b, double *y, double *x)
{
    int i, j;

    AE_KERNEL(solve)
    {
        for (i = 0; i < n; i++) {
            y[i] = b[i];
            for (j = 0; j < i; j++)
                y[i] -= lu[i * n + j] * y[j];
            y[i] /= lu[i * n + i];
        }
        for (i = n - 1; i >= 0; i--) {
            double rest = y[i];
            for (j = n - 1; j > i; j--)
                rest -= lu[i * n + j] * x[j];
            x[i] = rest / lu[i * n + i];
        }
    }
    printf("counters %d %d\n", i, j);
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 89);
    double *lu = random_definite_matrix(n), *b = random_doubles(n), *y = random_doubles(n), *x = random_doubles(n);
    solve(n, lu, b, y, x);
    PRINT_ARRAY(y, n);
    PRINT_ARRAY(x, n);
}
