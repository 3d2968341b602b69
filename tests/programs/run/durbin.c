/* Durbin's recursion for a Toeplitz system: scalars carried between the stages, and a local VLA. */
#include <aecute.h>

#include "../support.h"

static double durbin(int n, const double r[n], double y[n])
{
    double z[n];
    double alpha = -r[0], beta = 1;
    y[0] = -r[0];

    AE_KERNEL(durbin)
    for (int k = 1; k < n; k++) {
        beta = (1 - alpha * alpha) * beta;
        double sum = 0;
        for (int i = 0; i < k; i++)
            sum += r[k - i - 1] * y[i];
        alpha = -(r[k] + sum) / beta;
        for (int i = 0; i < k; i++)
            z[i] = y[i] + alpha * y[k - i - 1];
        for (int i = 0; i < k; i++)
            y[i] = z[i];
        y[k] = alpha;
    }
    return beta;
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 97);
    double *r = random_doubles(n), *y = random_doubles(n);
    for (int i = 0; i < n; i++)
        r[i] /= 4.0 * (i + 1) * (i + 1);
    printf("beta %a\n", durbin(n, r, y));
    PRINT_ARRAY(y, n);
}
