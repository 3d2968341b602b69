/* Tries boxes whose corners do not exist: a cross-shaped stencil on a grid cut short, and triangular rows. */
#define _DEFAULT_SOURCE
#include <aecute.h>

#include "../pages.h"
#include "../support.h"

enum { N = 40 };

static void cross(int n, const int *grid, int *out)
{
    AE_KERNEL(cross)
    for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
            out[y * n + x] = grid[(y - 1) * n + x] + grid[y * n + x - 1] + grid[y * n + x + 1] + grid[(y + 1) * n + x];
}

static void shrinking(int n, const int *flat, int *const *rows, int *out)
{
    AE_KERNEL(shrinking)
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n - y; x++)
            out[y * n + x] += flat[y * n + x] * rows[y][x];
}

static int *fenced_ints(int count)
{
    int *values = before_fence(count * sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = random_below(1000);
    return values;
}

int main(void)
{
    static int out[N * N], *rows[N];
    for (int y = 0; y < N; y++)
        rows[y] = fenced_ints(N - y);
    cross(N, fenced_ints(N * N - 1), out);
    shrinking(N, fenced_ints(N * N - N + 1), rows, out);
    PRINT_ARRAY(out, N * N);
    return 0;
}
