/* Recurrences over whole matrices: of structs, of rows, backwards, further back than one cell, and as scratch. */
#include <aecute.h>

#include "../support.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

struct cell {
    int best, across, down;
};

static void affine(int m, int n, const char *a, const char *b, struct cell *cells, unsigned char *moves)
{
    AE_KERNEL(affine)
    for (int i = 1; i <= m; i++)
        for (int j = 1; j <= n; j++) {
            struct cell *here = &cells[i * (n + 1) + j];
            here->across = MAX(here[-1].across, here[-1].best - 4) - 1;
            here->down = MAX(here[-n - 1].down, here[-n - 1].best - 4) - 1;
            int paired = here[-n - 2].best + (a[i - 1] == b[j - 1] ? 2 : -3);
            here->best = MAX(paired, MAX(here->across, here->down));
            moves[(i - 1) * n + j - 1] = here->best == paired ? 0 : here->best == here->down ? 1 : 2;
        }
}

/* Transpositions reach two cells back. */
static void damerau(int m, int n, const char *a, const char *b, int **d)
{
    AE_KERNEL(damerau)
    for (int i = 1; i <= m; i++) {
        d[i][0] = i;
        for (int j = 1; j <= n; j++) {
            d[i][j] = MIN(MIN(d[i - 1][j], d[i][j - 1]) + 1, d[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                d[i][j] = MIN(d[i][j], d[i - 2][j - 2] + 1);
        }
    }
}

static void suffixes(int m, int n, const char *a, const char *b, int length[n + 1][m + 1])
{
    AE_KERNEL(suffixes)
    for (int i = m - 1; i >= 0; i--)
        for (int j = n - 1; j >= 0; j--)
            length[j][i] = a[i] == b[j] ? length[j + 1][i + 1] + 1 : MAX(length[j + 1][i], length[j][i + 1]);
}

static void relax(int m, int n, float u[m + 1][n + 1], int distance[m + 1][n + 1])
{
    AE_KERNEL(relax)
    {
        for (int sweep = 0; sweep < 3; sweep++)
            for (int i = 1; i < m; i++)
                for (int j = 1; j < n; j++)
                    u[i][j] += 0.3f * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - 4 * u[i][j]);
        for (int i = 1; i <= m; i++)
            for (int j = 1; j <= n; j++)
                if (distance[i][j] > 0)
                    distance[i][j] = MIN(distance[i - 1][j], distance[i][j - 1]) + 1;
    }
}

static void only_results(int m, int n, const char *a, const char *b, int *flat, int h[m + 1][n + 1])
{
    int corner, best = -1000000;
    AE_KERNEL(only_results)
    AE_SCRATCH(flat, h)
    {
        for (int i = 1; i <= m; i++)
            for (int j = 1; j <= n; j++)
                flat[i * (n + 1) + j] = MAX(flat[(i - 1) * (n + 1) + j - 1] + (a[i - 1] == b[j - 1]),
                                            MAX(flat[(i - 1) * (n + 1) + j], flat[i * (n + 1) + j - 1]) - 1);
        corner = flat[m * (n + 1) + n];
        for (int i = 1; i <= m; i++)
            for (int j = 1; j <= n; j++)
                h[i][j] = MAX(h[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 2 : -1), MAX(h[i - 1][j], h[i][j - 1]) - 2);
        for (int j = 0; j <= n; j++)
            best = MAX(best, h[m][j]);
        for (int i = 0; i <= m; i++)
            best = MAX(best, h[i][n]);
    }
    printf("%d %d\n", corner, best);
}

static void run(int m, int n)
{
    int count = (m + 1) * (n + 1);
    char *a = random_bytes(m, 4), *b = random_bytes(n, 4);
    struct cell *cells = (struct cell *)random_ints(3 * count, 9);
    unsigned char *moves = allocate(m * n, 1);
    affine(m, n, a, b, cells, moves);
    PRINT_ARRAY((int *)cells, 3 * count);
    PRINT_ARRAY(moves, m * n);

    int *matrix = random_ints(count, 9), *other = random_ints(count, 9), **rows = allocate(m + 1, sizeof *rows);
    for (int i = 0; i <= m; i++)
        rows[i] = matrix + (m - i) * (n + 1);
    damerau(m, n, a, b, rows);
    PRINT_ARRAY(matrix, count);
    suffixes(m, n, a, b, (int(*)[m + 1]) matrix);
    PRINT_ARRAY(matrix, count);
    float *u = random_floats(count);
    relax(m, n, (float(*)[n + 1]) u, (int(*)[n + 1]) other);
    PRINT_ARRAY(u, count);
    PRINT_ARRAY(other, count);
    only_results(m, n, a, b, matrix, (int(*)[n + 1]) other);
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 90);
    run(n + 23, n);
    run(n, n + 40);
    run(3, 0);
    run(0, 3);
}
