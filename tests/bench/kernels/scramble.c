/* Cheap kernels over bytes, for the cost of a launch and for indices beyond 32 bits. */
#include "kernels.h"

#include <aecute.h>

void scramble_row(int64_t n, uint8_t *bytes)
{
    AE_KERNEL(scramble_row)
    for (int64_t i = 0; i < n; i++)
        bytes[i] = scrambled(bytes[i], i);
}

void scramble_grid(int h, int w, uint8_t bytes[h][w])
{
    AE_KERNEL(scramble_grid)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            bytes[y][x] = scrambled(bytes[y][x], (int64_t)y * w + x);
}
