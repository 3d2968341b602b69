/* Molecular forces within a cut-off, over each pair once, by Newton's third law in a periodic box. */
#include <aecute.h>

#include "../support.h"

static double forces(int n, double box, const double *x, double *f)
{
    double potential = 0;

    AE_KERNEL(lennard_jones)
    for (int i = 0; i < n - 1; i++)
        for (int j = i + 1; j < n; j++) {
            double d[3], r2 = 0.5;
            for (int c = 0; c < 3; c++) {
                d[c] = box * (x[3 * i + c] - x[3 * j + c]);
                d[c] -= box * round(d[c] / box);
                r2 += d[c] * d[c];
            }
            if (r2 > 6.25)
                continue;
            double inverse6 = 1 / (r2 * r2 * r2), strength = 48 * inverse6 * (inverse6 - 0.5) / r2;
            potential += 4 * inverse6 * (inverse6 - 1);
            for (int c = 0; c < 3; c++) {
                f[3 * i + c] += strength * d[c];
                f[3 * j + c] -= strength * d[c];
            }
        }
    return potential;
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 79);
    double *x = random_doubles(3 * n), *f = allocate(3 * n, sizeof *f);
    printf("potential %a\n", forces(n, 6, x, f));
    PRINT_ARRAY(f, 3 * n);
}
