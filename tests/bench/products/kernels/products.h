/* Matrix products on n by n matrices, in the forms that BLAS has. */
#ifndef BENCH_PRODUCTS_H
#define BENCH_PRODUCTS_H

typedef void Multiply(int n, const void *a, const void *b, void *c);

typedef enum { IJK, KIJ, SCALED, A_TRANSPOSED, B_TRANSPOSED, TRIANGLE, BATCHED, DOUBLES, FORMS } Form;

enum { BATCH = 32 };

extern Multiply *const strict[FORMS], *const contracted[FORMS], *const plain[FORMS], *const openblas[FORMS];

/* The kernels that OpenBLAS has chosen. */
const char *openblas_kernels(void);

#endif
