/* Tries members, row pointers and index arrays that are read only where the kernel's own results say so, and that do
 * not exist elsewhere. */
#define _DEFAULT_SOURCE
#include <aecute.h>

#include "../pages.h"
#include "../support.h"

enum { N = 37 };

typedef struct {
    int pitch;
    const int *data;
} Image;

static void add_member(int n, const Image *image, int grid[n][n])
{
    AE_KERNEL(add_member)
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++)
            if (grid[y][x] > 0)
                grid[y][x] += image->data[y * image->pitch + x];
}

static void add_next_row(int n, int *const *rows, int grid[n][n])
{
    AE_KERNEL(add_next_row)
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++)
            if (grid[y][x] > 0)
                grid[y][x] += rows[y + 1][x];
}

static void add_picked(int n, const int *pick, const int *values, int *list)
{
    AE_KERNEL(add_picked)
    for (int i = 0; i < n; i++)
        if (list[i] > 0)
            list[i] += values[pick[i]];
}

int main(void)
{
    static int grid[N][N], zeros[N][N];
    int **rows = before_fence(N * sizeof *rows), *pick = before_fence((N - 1) * sizeof *pick);
    for (int y = 0; y < N; y++)
        rows[y] = random_ints(N, 100);
    for (int y = 0; y < N - 1; y++) {
        pick[y] = random_below(N);
        for (int x = 0; x < N - 1; x++)
            grid[y][x] = random_below(3);
    }
    add_member(N, &(Image){N + 3, random_ints(N * (N + 3), 100)}, grid);
    add_member(N, NULL, zeros);
    add_member(N, before_fence(0), zeros);
    add_next_row(N, rows, grid);
    add_next_row(N, NULL, zeros);
    add_picked(N, pick, random_ints(N, 100), grid[0]);
    add_picked(N, NULL, NULL, zeros[0]);
    PRINT_ARRAY(grid[0], N * N);
}
