/* Conway's Life on a torus: periodic subscripts by remainder, and boards that swap. */
#include <aecute.h>

#include "../support.h"

static long live(int generations, int h, int w, unsigned char (*board)[w], unsigned char (*next)[w])
{
    long population = 0;

    AE_KERNEL(life)
    for (int g = 0; g < generations; g++) {
        population = 0;
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w; x++) {
                int neighbours = 0;
                for (int dy = -1; dy <= 1; dy++)
                    for (int dx = -1; dx <= 1; dx++)
                        if (dy || dx)
                            neighbours += board[(y + dy + h) % h][(x + dx + w) % w];
                next[y][x] = neighbours == 3 || (neighbours == 2 && board[y][x]);
                population += next[y][x];
            }
        unsigned char(*shown)[w] = next;
        next = board;
        board = shown;
    }
    return population;
}

int main(int argc, char **argv)
{
    size_t h = size_argument(argc, argv, 37), w = h + 40;
    unsigned char *board = random_bytes(h * w, 2), *next = allocate(h, w);
    printf("population %ld\n", live(5, h, w, (void *)board, (void *)next));
    PRINT_ARRAY(board, h * w);
    PRINT_ARRAY(next, h * w);
}
