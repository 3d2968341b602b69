/* A rank-two update and two matrix-vector products, on global arrays of a fixed capacity. */
#include <aecute.h>

#include "../support.h"

enum { CAPACITY = 2000 };

static int n;
static float A[CAPACITY][CAPACITY];
static float u1[CAPACITY], v1[CAPACITY], u2[CAPACITY], v2[CAPACITY], w[CAPACITY], x[CAPACITY], y[CAPACITY];

static void gemver(float alpha, float beta)
{
    int i, j;

    AE_KERNEL(gemver)
    {
        for (i = 0; i < n; i++)
            for (j = 0; j < n; j++)
                A[i][j] = A[i][j] + u1[i] * v1[j] + u2[i] * v2[j];
        for (i = 0; i < n; i++)
            for (j = 0; j < n; j++)
                x[i] = x[i] + beta * A[j][i] * y[j];
        for (i = 0; i < n; i++)
            for (j = 0; j < n; j++)
                w[i] = w[i] + alpha * A[i][j] * x[j];
    }
}

int main(int argc, char **argv)
{
    n = size_argument(argc, argv, 71);
    if (n > CAPACITY)
        n = CAPACITY;
    for (int i = 0; i < n; i++) {
        u1[i] = v2[n - 1 - i] = random_unit();
        u2[i] = y[n - 1 - i] = random_unit();
        v1[i] = random_unit();
        for (int j = 0; j < n; j++)
            A[i][j] = random_unit();
    }
    gemver(1.5f, 1.2f);
    PRINT_ARRAY(A, n);
    PRINT_ARRAY(x, CAPACITY);
    PRINT_ARRAY(w, CAPACITY);
}
