/* Time loops whose sweeps number the same rows differently: down and up, or from an offset. */
#include <aecute.h>

#include "../support.h"

static void down_and_up(int h, int w, int a[h][w], int b[h][w])
{
    AE_KERNEL(down_and_up)
    for (int t = 0; t < 5; t++) {
        for (int y = h - 2; y > 0; y--)
            for (int x = 1; x < w - 1; x++)
                b[y][x] = (a[y - 1][x + 1] + 2 * a[y + 1][x] + a[y][x - 1]) % 1000;
        for (int y = 2; y < h - 1; y++)
            for (int x = w - 2; x >= 1; x--)
                a[y][x] = b[y - 2][x - 1] + b[y + 1][x + 1] + b[y][w - 1 - x];
    }
}

static void from_an_offset(int top, int h, int w, int a[][w], int b[][w])
{
    AE_KERNEL(from_an_offset)
    for (int t = 0; t < 5; t++) {
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w; x++)
                b[top + y][x] = (a[top + y - 1][x] + 3 * a[top + y + 1][x]) % 1000;
        for (int y = top; y < top + h; y++)
            for (int x = 0; x < w; x++)
                a[y][x] = b[y - 1][x] + b[y + 1][x];
    }
}

int main(void)
{
    enum { H = 90, W = 21, TOP = 60 };
    int *a = random_ints((size_t)H * W, 1000), *b = random_ints((size_t)H * W, 1000);
    down_and_up(H, W, (void *)a, (void *)b);
    from_an_offset(TOP, H - TOP - 1, W, (void *)a, (void *)b);
    PRINT_ARRAY(a, (size_t)H * W);
    PRINT_ARRAY(b, (size_t)H * W);
}
