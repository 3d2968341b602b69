/* Tries a table of rows with a column index that stays inside the allocation but leaves its row. */
/* stops: uses in[4][43], which the AE_SHAPE */
#include <aecute.h>

#include "../support.h"

static void warp(int h, int w, const float *shift, float **in, float *out)
{
    AE_KERNEL(warp)
    AE_SHAPE(in, h, w)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            out[y * w + x] = in[y][x + (int)shift[y * w + x]];
}

int main(void)
{
    enum { H = 9, W = 40, N = H * W };
    float *pixels = random_floats(N), *shift = random_floats(N), *rows[H], out[N];
    for (size_t y = 0; y < H; y++)
        rows[y] = pixels + y * W;
    shift[4 * W + 38] = 5;
    warp(H, W, shift, rows, out);
    PRINT_ARRAY(out, N);
}
