/* A tensor times a matrix in place, through one row of sums that every iteration reuses. */
#include <aecute.h>

#include "../support.h"

static void doitgen(int nr, int nq, int np, double A[nr][nq][np], double C4[np][np], double sum[np])
{
    AE_KERNEL(doitgen)
    for (int r = 0; r < nr; r++)
        for (int q = 0; q < nq; q++) {
            for (int p = 0; p < np; p++) {
                sum[p] = 0.0;
                for (int s = 0; s < np; s++)
                    sum[p] += A[r][q][s] * C4[s][p];
            }
            for (int p = 0; p < np; p++)
                A[r][q][p] = sum[p];
        }
}

int main(int argc, char **argv)
{
    size_t nr = size_argument(argc, argv, 13), nq = nr + 2, np = nr + 8;
    double *A = random_doubles(nr * nq * np), *sum = random_doubles(np);
    doitgen(nr, nq, np, (void *)A, random_doubles(np * np), sum);
    PRINT_ARRAY(A, nr * nq * np);
    PRINT_ARRAY(sum, np);
}
