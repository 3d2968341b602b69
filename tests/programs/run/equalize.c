/* Histogram equalisation: a reduction into an array, a running sum, and a look-up in place. */
#include <aecute.h>

#include "../support.h"

static void equalize(int h, int w, uint8_t image[h][w])
{
    unsigned histogram[256] = {0};
    uint8_t level[256];

    AE_KERNEL(equalize)
    {
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w; x++) {
                AE_SPACE(y, x);
                AE_REDUCE(histogram[AE_ALL]);
                histogram[image[y][x]]++;
            }
        unsigned long below = 0;
        for (int v = 0; v < 256; v++) {
            below += histogram[v];
            level[v] = (uint8_t)(below * 255 / ((unsigned long)h * w));
        }
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w; x++)
                image[y][x] = level[image[y][x]];
    }
    PRINT_ARRAY(histogram, 256);
}

int main(int argc, char **argv)
{
    size_t h = size_argument(argc, argv, 63), w = h + 38;
    uint8_t *image = random_bytes(h * w, 180);
    equalize(h, w, (void *)image);
    PRINT_ARRAY(image, h * w);
}
