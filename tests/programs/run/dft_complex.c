/* The discrete Fourier transform by its definition, in C's complex type, and its power spectrum. */
#include <aecute.h>
#include <complex.h>

#include "../support.h"

static void dft(int n, const double complex root[n], const double complex *x, double complex *y, double *power)
{
    AE_KERNEL(dft)
    for (int k = 0; k < n; k++) {
        double complex sum = 0;
        for (int t = 0; t < n; t++)
            sum += x[t] * root[(long)k * t % n];
        y[k] = sum;
        power[k] = creal(sum) * creal(sum) + cimag(sum) * cimag(sum);
    }
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 75);
    double complex *root = allocate(n, sizeof *root), *x = random_doubles(2 * n), *y = allocate(n, sizeof *y);
    double *power = allocate(n, sizeof *power);
    for (size_t k = 0; k < n; k++)
        root[k] = cexp(-6.283185307179586 * I * (double)k / (double)n);
    dft(n, root, x, y, power);
    PRINT_ARRAY(y, n);
    PRINT_ARRAY(power, n);
}
