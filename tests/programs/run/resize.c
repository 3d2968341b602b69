/* Bilinear resizing of packed RGB bytes, whose subscripts come from floating point. */
#include <aecute.h>

#include "../support.h"

static void resize(const unsigned char *src, int sh, int sw, unsigned char *dst, int dh, int dw)
{
    const float y_scale = (float)(sh - 1) / dh, x_scale = (float)(sw - 1) / dw;

    AE_KERNEL(resize)
    AE_SHAPE(src, sh * sw * 3)
    for (int y = 0; y < dh; y++) {
        float fy = y * y_scale;
        int y0 = (int)fy;
        fy -= y0;
        for (int x = 0; x < dw; x++) {
            int x0 = (int)floorf(x * x_scale);
            float fx = x * x_scale - x0;
            for (int c = 0; c < 3; c++) {
                const unsigned char *p = &src[(y0 * sw + x0) * 3 + c];
                float top = p[0] + fx * (p[3] - p[0]), bottom = p[3 * sw] + fx * (p[3 * sw + 3] - p[3 * sw]);
                dst[(y * dw + x) * 3 + c] = (unsigned char)(top + fy * (bottom - top) + 0.5f);
            }
        }
    }
}

int main(int argc, char **argv)
{
    size_t dh = size_argument(argc, argv, 43), dw = dh + 30, sh = dh / 2 + 2, sw = dw + 9;
    unsigned char *dst = allocate(dh * dw, 3);
    resize(random_bytes(sh * sw * 3, 256), sh, sw, dst, dh, dw);
    PRINT_ARRAY(dst, dh * dw * 3);
}
