/* The cheapest order of a chain of matrix products, diagonal by diagonal. */
#include <aecute.h>
#include <limits.h>

#include "../support.h"

static void order(int n, const int *p, long long cost[n + 1][n + 1], int split[n + 1][n + 1])
{
    AE_KERNEL(matrix_chain)
    for (int length = 2; length <= n; length++)
        for (int i = 1; i <= n - length + 1; i++) {
            int j = i + length - 1;
            cost[i][j] = LLONG_MAX;
            for (int k = i; k < j; k++) {
                long long q = cost[i][k] + cost[k + 1][j] + (long long)p[i - 1] * p[k] * p[j];
                if (q < cost[i][j]) {
                    cost[i][j] = q;
                    split[i][j] = k;
                }
            }
        }
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 49), cells = (n + 1) * (n + 1);
    long long *cost = allocate(cells, sizeof *cost);
    int *split = allocate(cells, sizeof *split);
    order(n, random_ints(n + 1, 90), (void *)cost, (void *)split);
    PRINT_ARRAY(cost, cells);
    PRINT_ARRAY(split, cells);
}
