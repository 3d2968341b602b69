/* Alternating-direction implicit diffusion: recurrences down the columns, then along the rows. */
#include <aecute.h>

#include "../support.h"

static void adi(int steps, int n, double u[n][n], double v[n][n], double p[n][n], double q[n][n])
{
    const double side = -0.3, centre = 1.6;

    AE_KERNEL(adi)
    for (int t = 1; t <= steps; t++) {
        for (int i = 1; i < n - 1; i++) {
            p[i][0] = 0;
            q[i][0] = v[0][i] = 1;
            for (int j = 1; j < n - 1; j++) {
                double pivot = side * p[i][j - 1] + centre;
                p[i][j] = -side / pivot;
                q[i][j] = (0.4 * u[j][i] - side * (u[j][i - 1] + u[j][i + 1] + q[i][j - 1])) / pivot;
            }
            v[n - 1][i] = 1;
            for (int j = n - 2; j >= 1; j--)
                v[j][i] = p[i][j] * v[j + 1][i] + q[i][j];
        }
        for (int i = 1; i < n - 1; i++) {
            q[i][0] = u[i][0] = 1;
            for (int j = 1; j < n - 1; j++)
                q[i][j] =
                    (0.4 * v[i][j] - side * (v[i - 1][j] + v[i + 1][j] + q[i][j - 1])) / (side * p[i][j - 1] + centre);
            u[i][n - 1] = 1;
            for (int j = n - 2; j >= 1; j--)
                u[i][j] = p[i][j] * u[i][j + 1] + q[i][j];
        }
    }
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 41) + 2;
    double *u = random_doubles(n * n), *v = random_doubles(n * n);
    void *p = random_doubles(n * n), *q = random_doubles(n * n);
    adi(3, n, (void *)u, (void *)v, p, q);
    PRINT_ARRAY(u, n * n);
    PRINT_ARRAY(v, n * n);
}
