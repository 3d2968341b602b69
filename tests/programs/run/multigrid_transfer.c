/* Restriction and prolongation through the levels of a multigrid, where a scalar changes the later bounds. */
#include <aecute.h>

#include "../support.h"

static int descend(int n, double *levels)
{
    int fine = 0;

    AE_KERNEL(restrict_levels)
    while (n > 1) {
        int coarse = fine + n + 1;
        n /= 2;
        for (int i = 1; i < n; i++)
            levels[coarse + i] =
                0.25 * (levels[fine + 2 * i - 1] + 2 * levels[fine + 2 * i] + levels[fine + 2 * i + 1]);
        fine = coarse;
    }
    return fine;
}

static void prolong(int n, const double coarse[n / 2 + 1][n / 2 + 1], double fine[n + 1][n + 1])
{
    AE_KERNEL(prolong)
    for (int i = 0; i <= n; i++)
        for (int j = 0; j <= n; j++)
            fine[i][j] += 0.25 * (coarse[i / 2][j >> 1] + coarse[(i + 1) / 2][j >> 1] + coarse[i / 2][(j + 1) >> 1] +
                                  coarse[(i + 1) / 2][(j + 1) >> 1]);
}

int main(int argc, char **argv)
{
    size_t n = 2 * (size_t)power_of_two_from(size_argument(argc, argv, 32)), half = n / 2 + 1;
    double *levels = random_doubles(2 * n + 32), *fine = random_doubles((n + 1) * (n + 1));
    printf("coarsest at %d\n", descend(n, levels));
    PRINT_ARRAY(levels, 2 * n + 32);
    prolong(n, random_doubles(half * half), (void *)fine);
    PRINT_ARRAY(fine, (n + 1) * (n + 1));
}
