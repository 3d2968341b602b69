/* Sobel edges of an 8-bit image with a stride, clamped at the borders by a helper that takes the image. */
#include <aecute.h>

#include "../support.h"

typedef struct {
    int w, h, stride;
    uint8_t *px;
} Image;

static int clamp(int v, int low, int high)
{
    return v < low ? low : v > high ? high : v;
}

static int pixel(const Image *img, int x, int y)
{
    return img->px[clamp(y, 0, img->h - 1) * img->stride + clamp(x, 0, img->w - 1)];
}

static void sobel(const Image *in, Image *out)
{
    AE_KERNEL(sobel)
    for (int y = 0; y < in->h; y++) {
        uint8_t *row = out->px + y * out->stride;
        for (int x = 0; x < in->w; x++) {
            int gx = 0, gy = 0;
            for (int d = -1; d <= 1; d++) {
                gx += (2 - abs(d)) * (pixel(in, x + 1, y + d) - pixel(in, x - 1, y + d));
                gy += (2 - abs(d)) * (pixel(in, x + d, y + 1) - pixel(in, x + d, y - 1));
            }
            row[x] = (uint8_t)clamp((abs(gx) + abs(gy)) / 2, 0, 255);
        }
    }
}

int main(int argc, char **argv)
{
    int h = size_argument(argc, argv, 47), w = h + 52;
    Image in = {w, h, w + 3, random_bytes((size_t)(h - 1) * (w + 3) + w, 256)};
    Image out = {w, h, w + 8, random_bytes((size_t)h * (w + 8), 256)};
    sobel(&in, &out);
    PRINT_ARRAY(out.px, (size_t)h * out.stride);
}
