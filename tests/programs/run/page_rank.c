/* PageRank by pulling along each page's incoming links, until the ranks settle. */
#include <aecute.h>

#include "../support.h"

static float *rank_pages(int n, const int *start, const int *source, const int *out_degree, float *rank, float *next)
{
    float change = 1;
    int rounds = 0;

    AE_KERNEL(page_rank)
    while (change > 1e-4f && rounds++ < 20) {
        change = 0;
        for (int page = 0; page < n; page++) {
            float sum = 0;
            for (int link = start[page]; link < start[page + 1]; link++)
                sum += rank[source[link]] / out_degree[source[link]];
            next[page] = 0.15f / n + 0.85f * sum;
            change += fabsf(next[page] - rank[page]);
        }
        float *swap = rank;
        rank = next;
        next = swap;
    }
    printf("rounds %d change %a\n", rounds, change);
    return rank;
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 173), *start = random_offsets(n, 8), *source = random_ints(start[n] + 1, n);
    int *out_degree = allocate(n, sizeof *out_degree);
    for (int link = 0; link < start[n]; link++)
        out_degree[source[link]]++;
    float *first = random_floats(n), *rank = rank_pages(n, start, source, out_degree, first, random_floats(n));
    PRINT_ARRAY(rank, n);
}
