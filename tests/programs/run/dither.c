/* A summed-area table, then Floyd-Steinberg dithering, which pushes its error to cells still to come. */
#include <aecute.h>

#include "../support.h"

static void integrate(int h, int w, const uint8_t *image, uint32_t *table)
{
    AE_KERNEL(summed_area)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            AE_SPACE(y, x);
            AE_AFTER(y - 1, x);
            AE_AFTER(y, x - 1);
            uint32_t sum = image[y * w + x];
            if (y > 0)
                sum += table[(y - 1) * w + x];
            if (x > 0)
                sum += table[y * w + x - 1];
            if (y > 0 && x > 0)
                sum -= table[(y - 1) * w + x - 1];
            table[y * w + x] = sum;
        }
}

static void dither(int h, int w, float grey[h][w])
{
    AE_KERNEL(dither)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            float shown = grey[y][x] >= 0.5f, error = grey[y][x] - shown;
            grey[y][x] = shown;
            if (x + 1 < w)
                grey[y][x + 1] += error * 7 / 16;
            if (y + 1 == h)
                continue;
            if (x > 0)
                grey[y + 1][x - 1] += error * 3 / 16;
            grey[y + 1][x] += error * 5 / 16;
            if (x + 1 < w)
                grey[y + 1][x + 1] += error / 16;
        }
}

int main(int argc, char **argv)
{
    size_t h = size_argument(argc, argv, 55), w = h + 28;
    uint32_t *table = allocate(h * w, sizeof *table);
    float *grey = random_floats(h * w);
    integrate(h, w, random_bytes(h * w, 256), table);
    dither(h, w, (void *)grey);
    PRINT_ARRAY(table, h * w);
    PRINT_ARRAY(grey, h * w);
}
