/* D = A B C through a scratch product: two stages in one block. */
#include <aecute.h>

#include "../support.h"

static void two_products(int n, int m, const float A[n][m], const float B[m][n], const float C[n][m], float AB[n][n],
                         float D[n][m])
{
    AE_KERNEL(two_products)
    AE_SCRATCH(AB)
    {
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                AB[i][j] = 0;
                for (int k = 0; k < m; k++)
                    AB[i][j] += A[i][k] * B[k][j];
            }
        for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++) {
                D[i][j] = 0;
                for (int k = 0; k < n; k++)
                    D[i][j] += AB[i][k] * C[k][j];
            }
    }
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 45), m = n + 22;
    void *A = random_floats(n * m), *B = random_floats(m * n), *C = random_floats(n * m), *AB = random_floats(n * n);
    float *D = random_floats(n * m);
    two_products(n, m, A, B, C, AB, (void *)D);
    PRINT_ARRAY(D, n * m);
}
