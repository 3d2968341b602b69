/* Ten steps of a 5-point stencil on a grid of WIDTH x HEIGHT inner points, checked against the same loops without the
 * annotation. Prints the peak resident size in KiB. */
#include <aecute.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define STEPS(a, b)                                                                                 \
    for (int step = 0; step < 10; step++) {                                                         \
        for (int y = 1; y <= height; y++)                                                           \
            for (int x = 1; x <= width; x++)                                                        \
                b[y][x] = 0.2f * (a[y][x] + a[y - 1][x] + a[y + 1][x] + a[y][x - 1] + a[y][x + 1]); \
        float(*old)[width + 2] = a;                                                                 \
        a = b;                                                                                      \
        b = old;                                                                                    \
    }

static void on_fabric(int width, int height, float (*a)[width + 2], float (*b)[width + 2])
{
    AE_KERNEL(stencil)
    STEPS(a, b)
}

static void on_host(int width, int height, float (*a)[width + 2], float (*b)[width + 2])
{
    STEPS(a, b)
}

static void *new_grid(size_t points)
{
    float *grid = calloc(points, sizeof *grid);
    if (!grid)
        exit(EXIT_FAILURE);
    for (size_t i = 0; i < points; i++)
        grid[i] = (float)(i % 97);
    return grid;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    int width = atoi(argv[1]), height = atoi(argv[2]);
    size_t points = (size_t)(width + 2) * (size_t)(height + 2);
    void *found = new_grid(points);
    on_fabric(width, height, found, new_grid(points));
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    void *expected = new_grid(points);
    on_host(width, height, expected, new_grid(points));
    printf("%ld\n", usage.ru_maxrss);
    return memcmp(found, expected, points * sizeof(float)) ? EXIT_FAILURE : EXIT_SUCCESS;
}
