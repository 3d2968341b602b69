/* Breadth-first search twice: level by level with a flag, and with a queue that grows as it is read. */
#include <aecute.h>
#include <stdbool.h>

#include "../support.h"

static int by_levels(int n, const int *start, const int *target, int *depth)
{
    int level = 0, edges = start[n];
    bool grew = true;

    AE_KERNEL(by_levels)
    AE_SHAPE(depth, n)
    AE_SHAPE(target, edges)
    for (; grew; level++) {
        grew = false;
        for (int v = 0; v < n; v++) {
            if (depth[v] != level)
                continue;
            for (int e = start[v]; e != start[v + 1]; e++)
                if (depth[target[e]] < 0) {
                    depth[target[e]] = level + 1;
                    grew = true;
                }
        }
    }
    return edges ? level : 0;
}

static int by_queue(int n, const int *start, const int *target, bool *seen, int *queue)
{
    int head = 0, tail = 1, edges = start[n];

    AE_KERNEL(by_queue)
    AE_SHAPE(queue, n)
    AE_SHAPE(seen, n)
    AE_SHAPE(start, n + 1)
    AE_SHAPE(target, edges)
    while (head < tail) {
        int v = queue[head++];
        for (int e = start[v]; e < start[v + 1]; e++)
            if (!seen[target[e]]) {
                seen[target[e]] = true;
                queue[tail++] = target[e];
            }
    }
    return edges ? tail : head;
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 257), *start = random_offsets(n, 7), *target = random_ints(start[n] + 1, n);
    int *depth = allocate(n, sizeof *depth), *queue = allocate(n, sizeof *queue);
    bool *seen = allocate(n, sizeof *seen);
    for (int v = 1; v < n; v++)
        depth[v] = -1;
    seen[0] = true;
    printf("levels %d\n", by_levels(n, start, target, depth));
    printf("reached %d\n", by_queue(n, start, target, seen, queue));
    PRINT_ARRAY(depth, n);
    PRINT_ARRAY(queue, n);
}
