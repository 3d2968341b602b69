/* Each of the usual ways to store a recurrence occurs here at least once. */
#include "recurrences.h"

#include <aecute.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define JOINED(a, b) a##b
#define NAMED(name, variant) JOINED(name, variant)

static double needleman_wunsch(const Problem *p)
{
    int m = p->m, n = p->n, *row = p->rows;
    const char *a = p->a, *b = p->b;
    AE_KERNEL(needleman_wunsch)
    {
        for (int j = 0; j <= n; j++)
            row[j] = -2 * j;
        for (int i = 1; i <= m; i++) {
            int diagonal = row[0];
            row[0] = -2 * i;
            for (int j = 1; j <= n; j++) {
                int paired = diagonal + (a[i - 1] == b[j - 1] ? 1 : -1);
                diagonal = row[j];
                row[j] = MAX(paired, MAX(row[j], row[j - 1]) - 2);
            }
        }
    }
    return row[n];
}

static double global_affine(const Problem *p)
{
    int m = p->m, n = p->n, *h = p->rows, *f = h + n + 1;
    const char *a = p->a, *b = p->b;
    AE_KERNEL(global_affine)
    {
        for (int j = 0; j <= n; j++) {
            h[j] = j ? -3 - 2 * j : 0;
            f[j] = INT_MIN / 2;
        }
        for (int i = 1; i <= m; i++) {
            int diagonal = h[0], e = INT_MIN / 2;
            h[0] = -3 - 2 * i;
            for (int j = 1; j <= n; j++) {
                e = MAX(e - 2, h[j - 1] - 5);
                f[j] = MAX(f[j] - 2, h[j] - 5);
                int paired = diagonal + (a[i - 1] == b[j - 1] ? 2 : -3);
                diagonal = h[j];
                h[j] = MAX(paired, MAX(e, f[j]));
            }
        }
    }
    return h[n];
}

static double edit_distance(const Problem *p)
{
    size_t m = p->m, n = p->n, *previous = p->rows, *current = previous + n + 1;
    const char *a = p->a, *b = p->b;
    for (size_t j = 0; j <= n; j++)
        previous[j] = j;
    AE_KERNEL(edit_distance)
    for (size_t i = 1; i <= m; i++) {
        current[0] = i;
        for (size_t j = 1; j <= n; j++)
            current[j] = MIN(MIN(previous[j], current[j - 1]) + 1, previous[j - 1] + (a[i - 1] != b[j - 1]));
        size_t *swapped = previous;
        previous = current;
        current = swapped;
    }
    return (double)previous[n];
}

static double common_subsequence(const Problem *p)
{
    int m = p->m, n = p->n, (*length)[n + 1] = p->rows;
    const char *a = p->a, *b = p->b;
    for (int j = 0; j <= n; j++)
        length[0][j] = length[1][j] = 0;
    AE_KERNEL(common_subsequence)
    for (int i = 1; i <= m; i++)
        for (int j = 1; j <= n; j++)
            length[i % 2][j] = a[i - 1] == b[j - 1] ? length[(i - 1) % 2][j - 1] + 1
                                                    : MAX(length[(i - 1) % 2][j], length[i % 2][j - 1]);
    return length[m % 2][n];
}

static double time_warping(const Problem *p)
{
    int m = p->m, n = p->n;
    float *cost = p->rows;
    const float *x = p->x, *y = p->y;
    AE_KERNEL(time_warping)
    {
        for (int j = 0; j < n; j++)
            cost[j] = INFINITY;
        for (int i = 0; i < m; i++) {
            float diagonal = i ? INFINITY : 0, left = INFINITY;
            for (int j = 0; j < n; j++) {
                float up = cost[j];
                cost[j] = left = fabsf(x[i] - y[j]) + MIN(MIN(up, diagonal), left);
                diagonal = up;
            }
        }
    }
    return cost[n - 1];
}

static double summed_bytes(const Problem *p)
{
    int m = p->m, n = p->n;
    const unsigned char(*image)[n] = p->image;
    unsigned(*sum)[n + 1] = p->matrix;
    AE_KERNEL(summed_bytes)
    for (int i = 1; i <= m; i++)
        for (int j = 1; j <= n; j++)
            sum[i][j] = image[i - 1][j - 1] + sum[i - 1][j] + sum[i][j - 1] - sum[i - 1][j - 1];
    return sum[m][n];
}

static double summed_ints(const Problem *p)
{
    int m = p->m, n = p->n;
    const unsigned(*image)[n] = p->image;
    unsigned(*sum)[n] = p->matrix;
    AE_KERNEL(summed_ints)
    for (int i = 0; i < m; i++) {
        unsigned running = 0;
        for (int j = 0; j < n; j++) {
            running += image[i][j];
            sum[i][j] = running + (i > 0 ? sum[i - 1][j] : 0);
        }
    }
    return sum[m - 1][n - 1];
}

static double summed_floats(const Problem *p)
{
    int m = p->m, n = p->n;
    const float(*image)[n] = p->image;
    float(*sum)[n + 1] = p->matrix;
    AE_KERNEL(summed_floats)
    for (int i = 1; i <= m; i++)
        for (int j = 1; j <= n; j++)
            sum[i][j] = image[i - 1][j - 1] + sum[i - 1][j] + sum[i][j - 1] - sum[i - 1][j - 1];
    return sum[m][n];
}

static double running_floats(const Problem *p)
{
    int m = p->m, n = p->n;
    const float(*image)[n] = p->image;
    float(*sum)[n] = p->matrix;
    AE_KERNEL(running_floats)
    for (int i = 0; i < m; i++) {
        float running = 0;
        for (int j = 0; j < n; j++) {
            running += image[i][j];
            sum[i][j] = running + (i > 0 ? sum[i - 1][j] : 0);
        }
    }
    return sum[m - 1][n - 1];
}

static double stored_scores(const Problem *p)
{
    int m = p->m, n = p->n, (*h)[n + 1] = p->matrix;
    const char *a = p->a, *b = p->b;
    AE_KERNEL(stored_scores)
    for (int i = 1; i <= m; i++)
        for (int j = 1; j <= n; j++) {
            int paired = h[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 2 : -1);
            h[i][j] = MAX(MAX(paired, 0), MAX(h[i - 1][j], h[i][j - 1]) - 1);
        }
    return h[m][n];
}

static double gauss_seidel(const Problem *p)
{
    int m = p->m, n = p->n;
    const float(*source)[n] = p->image;
    float(*u)[n + 1] = p->matrix;
    AE_KERNEL(gauss_seidel)
    for (int i = 1; i < m; i++)
        for (int j = 1; j < n; j++)
            u[i][j] = 0.25f * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] + source[i][j]);
    return u[m - 1][n - 1];
}

const Recurrence NAMED(recurrences_, VARIANT)[] = {
    {"Global alignment, one row", needleman_wunsch, false},
    {"The same with affine gaps and sentinels", global_affine, false},
    {"Edit distance, swapped rows of size_t", edit_distance, false},
    {"Longest common subsequence, rows by parity", common_subsequence, false},
    {"Time warping, float", time_warping, false},
    {"Summed areas of bytes", summed_bytes, true},
    {"Summed areas of ints, by running sums", summed_ints, true},
    {"Summed areas of floats", summed_floats, true},
    {"Summed areas of floats, by running sums", running_floats, true},
    {"Smith-Waterman, whole matrix", stored_scores, true},
    {"Gauss-Seidel sweep, float", gauss_seidel, true},
    {NULL, NULL, false},
};
