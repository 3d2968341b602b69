/* The products, written as people write them. VARIANT names the list of this build. */
#include "tests/bench/products/kernels/products.h"

#include <aecute.h>

#define MATRICES(T)                         \
    const T(*a)[n] = left, (*b)[n] = right; \
    T(*c)[n] = result

static void ijk(int n, const void *left, const void *right, void *result)
{
    MATRICES(float);
    AE_KERNEL(ijk)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i][k] * b[k][j];
            c[i][j] = sum;
        }
}

static void kij(int n, const void *left, const void *right, void *result)
{
    MATRICES(float);
    AE_KERNEL(kij)
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                c[i][j] += a[i][k] * b[k][j];
}

static void scaled(int n, const void *left, const void *right, void *result)
{
    MATRICES(float);
    AE_KERNEL(scaled)
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            c[i][j] *= 0.5f;
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i][j] += 1.5f * a[i][k] * b[k][j];
    }
}

static void a_transposed(int n, const void *left, const void *right, void *result)
{
    MATRICES(float);
    AE_KERNEL(a_transposed)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            c[i][j] = 0;
            for (int k = 0; k < n; k++)
                c[i][j] += a[k][i] * b[k][j];
        }
}

static void b_transposed(int n, const void *left, const void *right, void *result)
{
    MATRICES(float);
    AE_KERNEL(b_transposed)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i][k] * b[j][k];
            c[i][j] = sum;
        }
}

static void triangle(int n, const void *left, const void *right, void *result)
{
    MATRICES(float);
    (void)b;
    AE_KERNEL(triangle)
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j <= i; j++)
                c[i][j] += a[i][k] * a[j][k];
}

static void batched(int n, const void *left, const void *right, void *result)
{
    const float(*a)[n][n] = left, (*b)[n][n] = right;
    float(*c)[n][n] = result;
    AE_KERNEL(batched)
    for (int p = 0; p < BATCH; p++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                float sum = 0;
                for (int k = 0; k < n; k++)
                    sum += a[p][i][k] * b[p][k][j];
                c[p][i][j] = sum;
            }
}

static void doubles(int n, const void *left, const void *right, void *result)
{
    MATRICES(double);
    AE_KERNEL(doubles)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i][k] * b[k][j];
            c[i][j] = sum;
        }
}

Multiply *const VARIANT[FORMS] = {ijk, kij, scaled, a_transposed, b_transposed, triangle, batched, doubles};
