/* LU and Cholesky factors row by row, where each sum needs the element just before it only at its end. */
#include <aecute.h>

#include "../support.h"

static void doolittle(int n, double a[n][n])
{
    AE_KERNEL(doolittle)
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++)
                a[i][j] -= a[i][k] * a[k][j];
            a[i][j] /= a[j][j];
        }
        for (int j = i; j < n; j++)
            for (int k = 0; k < i; k++)
                a[i][j] -= a[i][k] * a[k][j];
    }
}

static void banachiewicz(int n, double a[n][n])
{
    AE_KERNEL(banachiewicz)
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++)
                a[i][j] -= a[i][k] * a[j][k];
            a[i][j] /= a[j][j];
        }
        for (int k = 0; k < i; k++)
            a[i][i] -= a[i][k] * a[i][k];
        a[i][i] = sqrt(a[i][i]);
    }
}

static double *dominant_matrix(size_t n)
{
    double *a = random_doubles(n * n);
    for (size_t i = 0; i < n; i++)
        a[i * n + i] += (double)n;
    return a;
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 53);
    double *a = dominant_matrix(n), *b = dominant_matrix(n);
    doolittle(n, (void *)a);
    banachiewicz(n, (void *)b);
    PRINT_ARRAY(a, n * n);
    PRINT_ARRAY(b, n * n);
}
