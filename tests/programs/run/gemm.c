/* General matrix product, C = alpha A B + beta C, in the i-k-j order with counters declared ahead. */
#include <aecute.h>

#include "../support.h"

static void gemm(int ni, int nj, int nk, double alpha, double beta, double C[ni][nj], double A[ni][nk],
                 double B[nk][nj])
{
    int i, j, k;

    AE_KERNEL(gemm)
    for (i = 0; i < ni; i++) {
        for (j = 0; j < nj; j++)
            C[i][j] *= beta;
        for (k = 0; k < nk; k++)
            for (j = 0; j < nj; j++)
                C[i][j] += alpha * A[i][k] * B[k][j];
    }
    printf("counters %d %d %d\n", i, j, k);
}

int main(int argc, char **argv)
{
    size_t ni = size_argument(argc, argv, 53), nj = ni + 14, nk = ni + 5;
    void *A = random_doubles(ni * nk), *B = random_doubles(nk * nj);
    double *C = random_doubles(ni * nj);
    gemm(ni, nj, nk, 1.5, 1.2, (void *)C, A, B);
    PRINT_ARRAY(C, ni * nj);
}
