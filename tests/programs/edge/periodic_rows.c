/* Periodic subscripts into tables of rows, read and written, beside plain ones. */
#include <aecute.h>

#include "../support.h"

enum { H = 23, W = 37 };

static void shift(int h, int w, float **a, float **b)
{
    AE_KERNEL(read_rows)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            b[y][x] = a[y][x] + 0.5f * a[(y + 1) % h][x] + 0.25f * a[(y + h - 1) % h][(x + 1) % w];

    AE_KERNEL(write_rows)
    for (int y = 0; y < h; y++) {
        AE_SPACE(y);
        AE_INDEPENDENT();
        a[y][y] = b[y][0];
        a[(y + 1) % h][y] = b[y][1];
    }
}

int main(void)
{
    float *a = random_floats(H * W), *b = random_floats(H * W), *a_rows[H], *b_rows[H];
    for (int y = 0; y < H; y++) {
        a_rows[y] = a + (H - 1 - y) * W;
        b_rows[y] = b + y * W;
    }
    shift(H, W, a_rows, b_rows);
    PRINT_ARRAY(a, H * W);
    PRINT_ARRAY(b, H * W);
}
