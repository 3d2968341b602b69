/* The same products through OpenBLAS. */
#include "tests/bench/products/kernels/products.h"

#include <cblas.h>
#include <stddef.h>

#define GEMM(name, a_order, b_order, alpha, beta)                                             \
    static void name(int n, const void *a, const void *b, void *c)                            \
    {                                                                                         \
        cblas_sgemm(CblasRowMajor, a_order, b_order, n, n, n, alpha, a, n, b, n, beta, c, n); \
    }
GEMM(product, CblasNoTrans, CblasNoTrans, 1, 0)
GEMM(added, CblasNoTrans, CblasNoTrans, 1, 1)
GEMM(scaled, CblasNoTrans, CblasNoTrans, 1.5F, 0.5F)
GEMM(a_transposed, CblasTrans, CblasNoTrans, 1, 0)
GEMM(b_transposed, CblasNoTrans, CblasTrans, 1, 0)

static void triangle(int n, const void *a, const void *b, void *c)
{
    (void)b;
    cblas_ssyrk(CblasRowMajor, CblasLower, CblasNoTrans, n, n, 1, a, n, 1, c, n);
}

static void batched(int n, const void *a, const void *b, void *c)
{
    for (size_t at = 0; at < (size_t)BATCH * n * n; at += (size_t)n * n)
        product(n, (const float *)a + at, (const float *)b + at, (float *)c + at);
}

static void doubles(int n, const void *a, const void *b, void *c)
{
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
}

Multiply *const openblas[FORMS] = {product, added, scaled, a_transposed, b_transposed, triangle, batched, doubles};

const char *openblas_kernels(void)
{
    return openblas_get_corename();
}
