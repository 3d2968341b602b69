/* Dijkstra's shortest paths on a dense graph: an arg-min picks the row that the next loop relaxes. */
#include <aecute.h>
#include <limits.h>

#include "../support.h"

static void dijkstra(int n, const int weight[n][n], char done[n], int dist[n])
{
    AE_KERNEL(dijkstra)
    for (int round = 0; round < n; round++) {
        int u = -1, nearest = INT_MAX;
        for (int v = 0; v < n; v++)
            if (!done[v] && dist[v] < nearest) {
                nearest = dist[v];
                u = v;
            }
        if (u < 0)
            break;
        done[u] = 1;
        for (int v = 0; v < n; v++)
            if (!done[v] && weight[u][v] && nearest + weight[u][v] < dist[v])
                dist[v] = nearest + weight[u][v];
    }
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 87);
    int *dist = allocate(n, sizeof *dist);
    for (size_t v = 1; v < n; v++)
        dist[v] = INT_MAX;
    dijkstra(n, random_ints(n * n, 40), allocate(n, 1), dist);
    PRINT_ARRAY(dist, n);
}
