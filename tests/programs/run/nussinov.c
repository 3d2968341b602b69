/* Nussinov's RNA folding: the rows run backwards, and each cell reads its row and its column. */
#include <aecute.h>

#include "../support.h"

#define PAIRS(a, b) ((a) + (b) == 3 ? 1 : 0)

static int max(int a, int b)
{
    return a > b ? a : b;
}

static void fold(int n, const char *bases, int best[n][n])
{
    AE_KERNEL(nussinov)
    for (int i = n - 1; i >= 0; i--)
        for (int j = i + 1; j < n; j++) {
            best[i][j] = max(best[i][j - 1], best[i + 1][j]);
            if (j - i > 1)
                best[i][j] = max(best[i][j], best[i + 1][j - 1] + PAIRS(bases[i], bases[j]));
            for (int k = i + 1; k < j; k++)
                best[i][j] = max(best[i][j], best[i][k] + best[k + 1][j]);
        }
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 67);
    int *best = allocate(n * n, sizeof *best);
    fold(n, random_bytes(n, 4), (void *)best);
    PRINT_ARRAY(best, n * n);
}
