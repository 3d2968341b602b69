/* Tries tiles that the dependences forbid, that are shorter than a distance, of one cell, huge, and left open. */
#include <aecute.h>

#include "../support.h"

enum { H = 29, W = 61 };

static void against_the_grain(int th, int tw, unsigned a[H][W])
{
    AE_KERNEL(against_the_grain)
    for (int i = 1; i < H; i++)
        for (int j = 0; j < W - 1; j++) {
            AE_SPACE(i, j);
            AE_AFTER(i - 1, j + 1);
            AE_TILE(th, tw);
            a[i][j] = a[i][j] * 3 + a[i - 1][j + 1];
        }
}

static void long_reach(int th, int tw, unsigned a[H][W])
{
    AE_KERNEL(long_reach)
    for (int i = 5; i < H; i++)
        for (int j = W - 10; j >= 7; j--) {
            AE_SPACE(i, j);
            AE_AFTER(i - 5, j - 7);
            AE_AFTER(i, j + 9);
            AE_TILE(th, tw);
            a[i][j] += a[i - 5][j - 7] * 5 + a[i][j + 9];
        }
}

int main(void)
{
    static const int tiles[][2] = {{1, 1}, {2, 3}, {4, 16}, {H, 1}, {1, W}, {0, 0}, {0, 5}, {1 << 30, 1 << 30}};
    unsigned(*a)[W] = random_ints(H * W, 1000);
    for (int t = 0; t < 8; t++) {
        against_the_grain(tiles[t][0], tiles[t][1], a);
        long_reach(tiles[t][0], tiles[t][1], a);
        PRINT_ARRAY(a, H);
    }
}
