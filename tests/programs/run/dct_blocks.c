/* The 8 by 8 cosine transform of JPEG, block by block through local arrays, with rounding to 16 bits. */
#include <aecute.h>

#include "../support.h"

static float basis[8][8];

static void transform(int h, int w, const uint8_t *image, int16_t *coefficients)
{
    AE_KERNEL(dct_blocks)
    AE_ASSUME(h % 8 == 0 && w % 8 == 0)
    for (int top = 0; top < h; top += 8)
        for (int left = 0; left < w; left += 8) {
            float rows[8][8];
            for (int y = 0; y < 8; y++)
                for (int u = 0; u < 8; u++) {
                    rows[y][u] = 0;
                    for (int x = 0; x < 8; x++)
                        rows[y][u] += basis[u][x] * (image[(top + y) * w + left + x] - 128);
                }
            for (int v = 0; v < 8; v++)
                for (int u = 0; u < 8; u++) {
                    float sum = 0;
                    for (int y = 0; y < 8; y++)
                        sum += basis[v][y] * rows[y][u];
                    coefficients[(top + v) * w + left + u] = (int16_t)lrintf(sum / (1 + u + v));
                }
        }
}

int main(int argc, char **argv)
{
    size_t h = ((size_t)size_argument(argc, argv, 37) + 7) / 8 * 8, w = h + 96;
    int16_t *coefficients = allocate(h * w, sizeof *coefficients);
    for (int u = 0; u < 8; u++)
        for (int x = 0; x < 8; x++)
            basis[u][x] = (float)((u ? 0.5 : sqrt(0.125)) * cos((2 * x + 1) * u * 3.141592653589793 / 16));
    transform(h, w, random_bytes(h * w, 256), coefficients);
    PRINT_ARRAY(coefficients, h * w);
}
