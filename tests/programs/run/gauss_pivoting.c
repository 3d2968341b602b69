/* Gaussian elimination with partial pivoting: an arg-max, a row swap under an `if`, and an update, for each column. */
#include <aecute.h>

#include "../support.h"

static int eliminate(int n, double a[n][n + 1])
{
    int swaps = 0;

    AE_KERNEL(eliminate)
    for (int k = 0; k < n; k++) {
        int pivot = k;
        double largest = fabs(a[k][k]);
        for (int i = k + 1; i < n; i++)
            if (fabs(a[i][k]) > largest) {
                largest = fabs(a[i][k]);
                pivot = i;
            }
        if (pivot != k) {
            for (int j = k; j <= n; j++) {
                double t = a[k][j];
                a[k][j] = a[pivot][j];
                a[pivot][j] = t;
            }
            swaps++;
        }
        for (int i = k + 1; i < n; i++) {
            double factor = a[i][k] / a[k][k];
            for (int j = k; j <= n; j++)
                a[i][j] -= factor * a[k][j];
        }
    }
    return swaps;
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 43);
    double *a = random_doubles(n * (n + 1));
    printf("swaps %d\n", eliminate(n, (void *)a));
    PRINT_ARRAY(a, n * (n + 1));
}
