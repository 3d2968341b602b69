/* Triangular matrix product in place, column-major and one-based, as translated from Fortran. */
#include <aecute.h>

#include "../support.h"

static void trmm(long m, long n, double alpha, const double *a, double *b)
{
    long i, j, k;
    double temp;

    AE_KERNEL(trmm)
    for (j = 1; j <= n; j++)
        for (i = 1; i <= m; i++) {
            temp = b[i - 1 + (j - 1) * m];
            for (k = i + 1; k <= m; k++)
                temp += a[k - 1 + (i - 1) * m] * b[k - 1 + (j - 1) * m];
            b[i - 1 + (j - 1) * m] = alpha * temp;
        }
}

int main(int argc, char **argv)
{
    long m = size_argument(argc, argv, 47), n = m + 11;
    double *a = random_doubles(m * m), *b = random_doubles(m * n);
    trmm(m, n, 1.5, a, b);
    PRINT_ARRAY(b, m * n);
}
