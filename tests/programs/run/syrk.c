/* Symmetric rank-k update of a lower triangle, with leading dimensions hidden in macros as BLAS ports have them. */
#include <aecute.h>

#include "../support.h"

#define A(i, j) a[(i) * lda + (j)]
#define C(i, j) c[(i) * ldc + (j)]

static void syrk(int n, int k, float alpha, const float *a, int lda, float beta, float *c, int ldc)
{
    AE_KERNEL(syrk)
    for (int i = 0; i < n; ++i)
        for (int j = 0; j <= i; ++j) {
            float temp = 0.0f;
            for (int l = 0; l < k; ++l)
                temp += A(i, l) * A(j, l);
            if (beta == 0.0f)
                C(i, j) = alpha * temp;
            else
                C(i, j) = alpha * temp + beta * C(i, j);
        }
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 61), k = n / 2 + 3, lda = k + 2, ldc = n + 5;
    float *a = random_floats((size_t)n * lda), *c = random_floats((size_t)n * ldc);
    syrk(n, k, 0.7f, a, lda, 1.3f, c, ldc);
    PRINT_ARRAY(c, (size_t)n * ldc);
    syrk(n, k, 0.7f, a, lda, 0, c, ldc);
    PRINT_ARRAY(c, (size_t)n * ldc);
}
