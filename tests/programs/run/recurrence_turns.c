/* Recurrences whose rows take turns in less usual ways, are reset before use, or keep a float maximum. */
#include <aecute.h>

#include "../support.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Edit distance with transpositions. */
static int rotated(int m, int n, const char *a, const char *b, int *older, int *old, int *row)
{
    AE_KERNEL(rotated)
    for (int i = 0; i < m; i++) {
        row[0] = i + 1;
        for (int j = 0; j < n; j++) {
            row[j + 1] = MIN(old[j] + (a[i] != b[j]), MIN(old[j + 1], row[j]) + 1);
            if (i > 0 && j > 0 && a[i - 1] == b[j] && a[i] == b[j - 1] && row[j + 1] > older[j - 1] + 1)
                row[j + 1] = older[j - 1] + 1;
        }
        int *spare = older;
        older = old;
        old = row;
        row = spare;
    }
    return old[n] + 1000 * older[n] + 1000000 * (row[n] % 1000);
}

static void modulo_three(int m, int n, const char *a, const char *b, int d[3][n + 1])
{
    AE_KERNEL(modulo_three)
    for (int i = 1; i <= m; i++) {
        d[i % 3][0] = i;
        for (int j = 1; j <= n; j++) {
            int least = MIN(d[(i + 2) % 3][j], d[i % 3][j - 1]) + 1;
            least = MIN(least, d[(i - 1) % 3][j - 1] + (a[i - 1] != b[j - 1]));
            d[i % 3][j] = MIN(least, d[(i + 1) % 3][j] + 1);
        }
    }
}

static int picked(int m, int n, const char *a, const char *b, int *even, int *odd)
{
    int *row = even;
    AE_KERNEL(picked)
    for (int i = 1; i <= m; i++) {
        const int *above;
        if (i % 2) {
            row = odd;
            above = even;
        } else {
            row = even;
            above = odd;
        }
        for (int j = 1; j <= n; j++)
            row[j] = a[i - 1] == b[j - 1] ? above[j - 1] + 1 : MAX(above[j], row[j - 1]);
    }
    return row[n];
}

static int picked_by_flag(int m, int n, const char *a, const char *b, int *one, int *other, _Bool flag)
{
    AE_KERNEL(picked_by_flag)
    for (int i = 0; i < m; i++) {
        int *row = flag ? one : other, *above = flag ? other : one;
        for (int j = 1; j <= n; j++)
            row[j] = a[i] == b[j - 1] ? above[j - 1] + 1 : MAX(above[j], row[j - 1]);
        flag = !flag;
    }
    return flag;
}

static void picked_by_two_tests(int m, int n, const char *a, const char *b, int *even, int *odd)
{
    AE_KERNEL(picked_by_two_tests)
    for (int i = 1; i <= m; i++) {
        int *row = i % 2 == 0 ? even : odd, *above = (i - 1) % 2 == 0 ? even : odd;
        for (int j = 1; j <= n; j++)
            row[j] = a[i - 1] == b[j - 1] ? above[j - 1] + 1 : MAX(above[j], row[j - 1]);
    }
}

static void reset(int m, int n, const float *x, const float *y, float *above, float *row)
{
    AE_KERNEL(reset)
    for (int i = 0; i < m; i++) {
        for (int j = 0; j <= n; j++)
            row[j] = 1e30f;
        for (int j = 0; j < n; j++)
            row[j + 1] = fabsf(x[i] - y[j]) + MIN(above[j], MIN(above[j + 1], row[j]));
        float *spare = above;
        above = row;
        row = spare;
    }
}

/* `best` forgets what came before a NaN, and of two zeros keeps the later. */
static float forgetful(int m, int n, const float gain[m][n], float *h, float best)
{
    AE_KERNEL(forgetful)
    for (int i = 0; i < m; i++) {
        float left = 0;
        for (int j = 0; j < n; j++) {
            float score = gain[i][j] * MAX(h[j], left);
            best = MAX(best, score);
            h[j] = left = score > 0 ? score + 0.5f : 1;
        }
    }
    return best;
}

static int longest_substring(int m, int n, const char *a, const char *b, int run[m + 1][n + 1])
{
    int longest = 0;
    AE_KERNEL(longest_substring)
    AE_SCRATCH(run)
    for (int i = 1; i <= m; i++)
        for (int j = 1; j <= n; j++) {
            run[i][j] = a[i - 1] == b[j - 1] ? run[i - 1][j - 1] + 1 : 0;
            longest = MAX(longest, run[i][j]);
        }
    return longest;
}

static void try_rows(int m, int n)
{
    const char *a = random_bytes(m, 3), *b = random_bytes(n, 3);
    int *rows = random_ints(3 * (n + 1), 9), *second = rows + n + 1;
    printf("%d\n", rotated(m, n, a, b, rows, second, second + n + 1));
    PRINT_ARRAY(rows, 3 * (n + 1));
    modulo_three(m, n, a, b, (void *)rows);
    PRINT_ARRAY(rows, 3 * (n + 1));
    printf("%d\n", picked(m, n, a, b, rows, second));
    PRINT_ARRAY(rows, 3 * (n + 1));
    for (int flag = 0; flag < 2; flag++)
        printf("%d\n", picked_by_flag(m, n, a, b, rows, second, flag));
    PRINT_ARRAY(rows, 3 * (n + 1));
    picked_by_two_tests(m, n, a, b, rows, second);
    PRINT_ARRAY(rows, 3 * (n + 1));
    float *costs = random_floats(2 * (n + 1)), *x = random_floats(m);
    reset(m, n, x, random_floats(n), costs, costs + n + 1);
    PRINT_ARRAY(costs, 2 * (n + 1));
    printf("%d\n", longest_substring(m, n, a, b, allocate((size_t)(m + 1) * (n + 1), sizeof(int))));
}

static void try_maximum(int m, int n)
{
    int cells = m * n, nans[] = {0, cells / 2, m / 2 * n + n - 1, cells - MIN(cells, 3), cells - 1};
    float *gain = random_floats(cells);
    printf("%a\n", forgetful(m, n, (void *)gain, random_floats(n), 0));
    printf("%a\n", forgetful(m, n, (void *)gain, random_floats(n), 1e9f));
    for (int k = 0; k < 5; k++) {
        gain[nans[k]] = NAN;
        float best = forgetful(m, n, (void *)gain, random_floats(n), 1e9f);
        printf("%a\n", isnan(best) ? -1 : best);
    }
    for (int k = 0; k < cells; k++)
        gain[k] = random_below(2) ? 0.0f : -0.0f;
    printf("%a\n", forgetful(m, n, (void *)gain, random_floats(n), NAN));
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 90);
    for (int m = n; m < n + 3; m++)
        try_rows(m, n);
    try_rows(n, 0);
    try_maximum(n + 1, n);
}
