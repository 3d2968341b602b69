/* Tries rows that are only as long as a triangle needs, and lie back to back: in tables, and in a flat array. */
#include <aecute.h>

#include "../support.h"

enum { N = 70, CELLS = N * (N + 1) / 2 };

static void lower(int n, float **l, const float *x)
{
    AE_KERNEL(lower)
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            l[i][j] += x[i] * x[j];
}

static void upper_shifted(int n, float **u, const float *x)
{
    AE_KERNEL(upper_shifted)
    for (int i = 0; i < n; i++)
        for (int j = i; j < n; j++)
            u[i][j - i] -= x[j];
}

static void multiply(int n, float **l, const float *x, float *y)
{
    AE_KERNEL(multiply)
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            y[i] += l[i][j] * x[j];
}

static void distances(int n, const float *x, float *packed)
{
    AE_KERNEL(distances)
    for (int i = 0; i < n; i++) {
        const int row = n * i - i * (i + 1) / 2;
        for (int j = i + 1; j < n; j++)
            packed[row + j - i - 1] += fabsf(x[i] - x[j]);
    }
}

int main(void)
{
    float *memory = random_floats(CELLS + N), *l[N], *u[N];
    const float *x = random_floats(N);
    for (int i = 0; i < N; i++) {
        l[i] = &memory[i * (i + 1) / 2];
        u[i] = &memory[CELLS - (N - i) * (N - i + 1) / 2];
    }
    lower(N, l, x);
    upper_shifted(N, u, x);
    multiply(N, l, x, &memory[CELLS]);
    distances(N, x, memory);
    PRINT_ARRAY(memory, CELLS + N);
}
