/* The butterflies of a radix-2 FFT in place, with a span that doubles; the size is rounded up to a power of two. */
#include <aecute.h>

#include "../support.h"

static void butterflies(int n, const double *cosine, const double *sine, double *re, double *im)
{
    AE_KERNEL(fft)
    for (int half = 1; half < n; half <<= 1) {
        int step = n / (2 * half);
        for (int start = 0; start < n; start += 2 * half)
            for (int k = 0; k < half; k++) {
                int top = start + k, bottom = top + half;
                double wr = cosine[k * step], wi = -sine[k * step];
                double tr = wr * re[bottom] - wi * im[bottom], ti = wr * im[bottom] + wi * re[bottom];
                re[bottom] = re[top] - tr;
                im[bottom] = im[top] - ti;
                re[top] += tr;
                im[top] += ti;
            }
    }
}

int main(int argc, char **argv)
{
    int n = power_of_two_from(size_argument(argc, argv, 256));
    double *cosine = allocate(n, sizeof *cosine), *sine = allocate(n, sizeof *sine);
    double *re = random_doubles(n), *im = random_doubles(n);
    for (int k = 0; k < n; k++) {
        cosine[k] = cos(6.283185307179586 * k / n);
        sine[k] = sin(6.283185307179586 * k / n);
    }
    butterflies(n, cosine, sine, re, im);
    PRINT_ARRAY(re, n);
    PRINT_ARRAY(im, n);
}
