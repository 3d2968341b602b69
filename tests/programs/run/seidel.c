/* Nine-point Gauss-Seidel in place: a wavefront that rectangular tiles cannot follow without a skew. */
#include <aecute.h>

#include "../support.h"

static void seidel(int sweeps, int n, double a[n][n])
{
    AE_KERNEL(seidel)
    for (int t = 0; t < sweeps; t++)
        for (int i = 1; i <= n - 2; i++)
            for (int j = 1; j <= n - 2; j++) {
                AE_SPACE(i, j);
                AE_AFTER(i, j - 1);
                AE_AFTER(i - 1, j + 1);
                AE_AFTER(i - 1, j);
                AE_TILE(8, 16);
                a[i][j] = (a[i - 1][j - 1] + a[i - 1][j] + a[i - 1][j + 1] + a[i][j - 1] + a[i][j] + a[i][j + 1] +
                           a[i + 1][j - 1] + a[i + 1][j] + a[i + 1][j + 1]) /
                          9.0;
            }
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 57) + 2;
    double *a = random_doubles(n * n);
    seidel(4, n, (void *)a);
    PRINT_ARRAY(a, n * n);
}
