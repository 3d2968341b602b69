/* Products and statistics that use one triangle of a matrix. */
#include <aecute.h>

#include "../support.h"

static void symm(int n, const double a[n][n], const double b[n][n], double c[n][n])
{
    AE_KERNEL(symm)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double below = 0;
            for (int k = 0; k < i; k++) {
                c[k][j] += 1.5 * b[i][j] * a[i][k];
                below += b[k][j] * a[i][k];
            }
            c[i][j] = 1.2 * c[i][j] + 1.5 * b[i][j] * a[i][i] + 1.5 * below;
        }
}

static void syr2k(int n, const double a[n][n], const double b[n][n], double c[n][n])
{
    AE_KERNEL(syr2k)
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++)
            c[i][j] *= 1.2;
        for (int k = 0; k < n; k++)
            for (int j = 0; j <= i; j++)
                c[i][j] += a[j][k] * 1.5 * b[i][k] + b[j][k] * 1.5 * a[i][k];
    }
}

static void covariance(int n, double data[n][n], double *mean, double c[n][n])
{
    AE_KERNEL(covariance)
    {
        for (int j = 0; j < n; j++) {
            mean[j] = 0;
            for (int i = 0; i < n; i++)
                mean[j] += data[i][j];
            mean[j] /= n;
        }
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                data[i][j] -= mean[j];
        for (int i = 0; i < n; i++)
            for (int j = i; j < n; j++) {
                c[i][j] = 0;
                for (int k = 0; k < n; k++)
                    c[i][j] += data[k][i] * data[k][j];
                c[i][j] /= n + 1;
                c[j][i] = c[i][j];
            }
    }
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 43);
    size_t count = (size_t)n * n;
    double *a = random_doubles(count), *b = random_doubles(count), *c = random_doubles(count);
    symm(n, (void *)a, (void *)b, (void *)c);
    syr2k(n, (void *)a, (void *)b, (void *)c);
    PRINT_ARRAY(c, count);
    covariance(n, (void *)a, b, (void *)c);
    PRINT_ARRAY(c, count);
}
