/* Products with a matrix and with its transpose, in one pass or in two. */
#include <aecute.h>

#include "../support.h"

static void bicg(int n, const double a[n][n], const double *p, const double *r, double *s, double *q)
{
    AE_KERNEL(bicg)
    {
        for (int j = 0; j < n; j++)
            s[j] = 0;
        for (int i = 0; i < n; i++) {
            q[i] = 0;
            for (int j = 0; j < n; j++) {
                s[j] += r[i] * a[i][j];
                q[i] += a[i][j] * p[j];
            }
        }
    }
}

static void both_ways(int n, const double a[n][n], const double *y1, const double *y2, double *x1, double *x2)
{
    AE_KERNEL(both_ways)
    {
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                x1[i] += a[i][j] * y1[j];
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                x2[i] += a[j][i] * y2[j];
    }
}

static void two_matrices(int n, const double a[n][n], const double b[n][n], const double *x, double *partial, double *y)
{
    AE_KERNEL(two_matrices)
    for (int i = 0; i < n; i++) {
        partial[i] = y[i] = 0;
        for (int j = 0; j < n; j++) {
            partial[i] += a[i][j] * x[j];
            y[i] += b[i][j] * x[j];
        }
        y[i] = 1.5 * partial[i] + 1.2 * y[i];
    }
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 77);
    void *a = random_doubles((size_t)n * n), *b = random_doubles((size_t)n * n);
    double *p = random_doubles(n), *r = random_doubles(n), *s = random_doubles(n), *q = random_doubles(n);
    bicg(n, a, p, r, s, q);
    both_ways(n, a, p, r, s, q);
    PRINT_ARRAY(s, n);
    PRINT_ARRAY(q, n);
    two_matrices(n, a, b, p, s, q);
    PRINT_ARRAY(s, n);
    PRINT_ARRAY(q, n);
}
