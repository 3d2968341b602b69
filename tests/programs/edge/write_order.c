/* Tries loops with no flow of values, truly AE_INDEPENDENT, in which a write must still follow a read or a write. */
#include <aecute.h>

#include "../support.h"

static void shift_left(int n, int *a)
{
    AE_KERNEL(shift_left)
    for (int i = 0; i < n - 3; i++) {
        AE_SPACE(i);
        AE_INDEPENDENT();
        AE_TILE(7);
        a[i] = a[i + 1] + a[i + 3];
    }
}

static void pull_up(int h, int w, int a[h][w])
{
    AE_KERNEL(pull_up)
    for (int y = 0; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++) {
            AE_SPACE(y, x);
            AE_INDEPENDENT();
            AE_TILE(3, 8);
            a[y][x] = a[y + 1][x - 1] ^ a[y][x + 1];
        }
}

static void overwrite(int h, int w, const int a[h][w], int *diagonals, int *pairs)
{
    AE_KERNEL(overwrite)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            AE_SPACE(y, x);
            AE_INDEPENDENT();
            AE_TILE(4, 16);
            diagonals[y + x] = a[y][x];
            pairs[x / 2] = a[y][x];
        }
}

int main(void)
{
    enum { H = 37, W = 83, N = H * W };
    int *a = random_ints(N, 1000), diagonals[H + W - 1], pairs[(W + 1) / 2];
    shift_left(N, a);
    pull_up(H, W, (void *)a);
    overwrite(H, W, (void *)a, diagonals, pairs);
    PRINT_ARRAY(a, N);
    PRINT_ARRAY(diagonals, H + W - 1);
    PRINT_ARRAY(pairs, (W + 1) / 2);
}
