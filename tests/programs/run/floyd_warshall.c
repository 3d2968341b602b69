/* All shortest paths, with the next hop of each. */
#include <aecute.h>

#include "../support.h"

static void shortest_paths(int n, int dist[n][n], short via[n][n])
{
    AE_KERNEL(floyd_warshall)
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                if (dist[i][k] + dist[k][j] < dist[i][j]) {
                    dist[i][j] = dist[i][k] + dist[k][j];
                    via[i][j] = (short)k;
                }
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 53);
    int *dist = random_ints(n * n, 1000);
    short *via = allocate(n * n, sizeof *via);
    shortest_paths(n, (void *)dist, (void *)via);
    PRINT_ARRAY(dist, n * n);
    PRINT_ARRAY(via, n * n);
}
