/* Right-looking LU factorisation without pivoting. */
#include <aecute.h>

#include "../support.h"

static void lu(int n, double a[n][n])
{
    AE_KERNEL(lu)
    for (int k = 0; k < n; k++) {
        for (int i = k + 1; i < n; i++)
            a[i][k] /= a[k][k];
        for (int i = k + 1; i < n; i++)
            for (int j = k + 1; j < n; j++)
                a[i][j] -= a[i][k] * a[k][j];
    }
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 59);
    double *a = random_definite_matrix(n);
    lu(n, (void *)a);
    PRINT_ARRAY(a, n * n);
}
