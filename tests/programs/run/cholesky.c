/* Cholesky factorisation, column by column, of a matrix held as a table of rows. */
#include <aecute.h>

#include "../support.h"

static void cholesky(int n, double **a)
{
    AE_KERNEL(cholesky)
    for (int j = 0; j < n; j++) {
        double d = a[j][j];
        for (int k = 0; k < j; k++)
            d -= a[j][k] * a[j][k];
        a[j][j] = sqrt(d);
        for (int i = j + 1; i < n; i++) {
            double s = a[i][j];
            for (int k = 0; k < j; k++)
                s -= a[i][k] * a[j][k];
            a[i][j] = s / a[j][j];
        }
    }
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 51);
    double *values = random_definite_matrix(n), **a = allocate(n, sizeof *a);
    for (size_t i = 0; i < n; i++)
        a[i] = values + i * n;
    cholesky(n, a);
    PRINT_ARRAY(values, n * n);
}
