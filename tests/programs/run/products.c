/* Matrix products and their kin, with the loops in every order. */
#include <aecute.h>

#include "../support.h"

static void kij(int m, int n, int depth, const float *a, const float *b, float *c)
{
    AE_KERNEL(kij)
    for (int k = 0; k < depth; k++)
        for (int i = 0; i < m; i++) {
            float factor = a[i * depth + k];
            for (int j = 0; j < n; j++)
                c[i * n + j] += factor * b[k * n + j];
        }
}

/* Stored by columns, as Fortran has it. */
static void jki(int m, int n, int depth, const double *a, const double *b, double *c)
{
    AE_KERNEL(jki)
    for (int j = 0; j < n; j++) {
        for (int i = 0; i < m; i++)
            c[i + j * m] *= 0.5;
        for (int k = 0; k < depth; k++)
            for (int i = 0; i < m; i++)
                c[i + j * m] += 1.5 * b[k + j * depth] * a[i + k * m];
    }
}

/* Both operands transposed, in batches, with a bias and a rectifier. */
static void layers(int m, int n, int depth, const float a[2][depth][m], const float b[n][depth], const float *bias,
                   float c[2][m][n])
{
    AE_KERNEL(layers)
    for (int batch = 0; batch < 2; batch++)
        for (int i = 0; i < m; i++)
            for (int j = 0; j < n; j++) {
                float sum = bias[j];
                for (int k = 0; k < depth; k++)
                    sum += a[batch][k][i] * b[j][k];
                c[batch][i][j] = sum > 9 ? sum : 0;
            }
}

/* A triangle, and two sums at once. */
static void covariance(int n, int depth, const float data[depth][n], float c[n][n])
{
    AE_KERNEL(covariance)
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++) {
            float sum = 0, distance = 0;
            for (int k = 0; k < depth; k++) {
                float difference = data[k][i] - data[k][j];
                sum += data[k][i] * data[k][j];
                distance += difference * difference;
            }
            c[i][j] = sum - distance;
        }
}

/* Narrow integers behind tables of rows, in the min-plus algebra. */
static void shortest(int m, int n, int depth, uint8_t **a, uint8_t **b, int *c)
{
    AE_KERNEL(shortest)
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++) {
            int best = 1000;
            for (int k = 0; k < depth; k++)
                if (a[i][k] + b[k][j] < best)
                    best = a[i][k] + b[k][j];
            c[i * n + j] = best;
        }
}

/* The sums are made in the result itself, whose rows lie behind a table too. */
static void in_tables(int m, int n, int depth, uint8_t **a, uint8_t **b, int **c)
{
    AE_KERNEL(in_tables)
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < depth; k++)
                c[i][j] += a[i][k] * b[k][j];
}

/* A transposed matrix times a vector, by rows and by columns. */
static void transposed(int n, int depth, const float a[depth][n], const float *x, float *y, float *z)
{
    AE_KERNEL(transposed)
    {
        for (int k = 0; k < depth; k++)
            for (int j = 0; j < n; j++)
                y[j] += a[k][j] * x[k];
        for (int j = 0; j < n - 1; j++) {
            float sum = 1;
            for (int k = 0; k < depth; k++)
                sum = sum * 0.5f + a[k][j];
            z[j] = sum;
        }
    }
}

static uint8_t **rows_of(int count, int length)
{
    uint8_t **rows = allocate(count + 1, sizeof *rows);
    for (int i = 0; i < count; i++)
        rows[i] = random_bytes(length + 1, 256);
    return rows;
}

static void try_all(int m, int n, int depth)
{
    size_t most = (size_t)(m + n) * (depth + 1), results = 2 * (size_t)(m + n) * n;
    void *a = random_floats(2 * most), *b = random_floats(most);
    float *c = random_floats(results);
    kij(m, n, depth, a, b, c);
    PRINT_ARRAY(c, results);
    double *wide = random_doubles((size_t)m * n);
    const double *left = random_doubles(most);
    jki(m, n, depth, left, random_doubles(most), wide);
    PRINT_ARRAY(wide, m * n);
    int *distances = random_ints((size_t)m * n, 9);
    uint8_t **first = rows_of(m, depth);
    shortest(m, n, depth, first, rows_of(depth, n), distances);
    PRINT_ARRAY(distances, m * n);
    int **rows = allocate(m, sizeof *rows);
    for (int i = 0; i < m; i++)
        rows[i] = depth ? distances + (size_t)i * n : NULL;
    in_tables(m, n, depth, first, rows_of(depth, n), rows);
    PRINT_ARRAY(distances, m * n);
    if (!depth)
        return;
    layers(m, n, depth, a, b, random_floats(n), (void *)c);
    PRINT_ARRAY(c, results);
    covariance(n, depth, a, (void *)c);
    PRINT_ARRAY(c, results);
    transposed(n, depth, a, b, c, c + n);
    PRINT_ARRAY(c, results);
}

int main(int argc, char **argv)
{
    int size = size_argument(argc, argv, 23);
    try_all(size, 3 * size + 2, size + 14);
    try_all(size + 4, size, 0);
    try_all(size + 4, size, 5);
    try_all(7, size > 2 ? 5 : 1, 50 * size);
    try_all(2, size > 2 ? 9 : 1, 50 * size);
}
