/* QR factorisation by modified Gram-Schmidt. */
#include <aecute.h>

#include "../support.h"

typedef double real;

static void gram_schmidt(int m, int n, real A[m][n], real R[n][n], real Q[m][n])
{
    int i, j, k;
    real norm;

    AE_KERNEL(gram_schmidt)
    for (k = 0; k < n; k++) {
        norm = 0;
        for (i = 0; i < m; i++)
            norm += A[i][k] * A[i][k];
        R[k][k] = sqrt(norm);
        for (i = 0; i < m; i++)
            Q[i][k] = A[i][k] / R[k][k];
        for (j = k + 1; j < n; j++) {
            R[k][j] = 0;
            for (i = 0; i < m; i++)
                R[k][j] += Q[i][k] * A[i][j];
            for (i = 0; i < m; i++)
                A[i][j] = A[i][j] - Q[i][k] * R[k][j];
        }
    }
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 37), m = n + 12;
    real *A = random_doubles(m * n), *R = random_doubles(n * n), *Q = random_doubles(m * n);
    gram_schmidt(m, n, (void *)A, (void *)R, (void *)Q);
    PRINT_ARRAY(R, n * n);
    PRINT_ARRAY(Q, m * n);
}
