/* Tries arrays that end at an unreadable page: an unpadded last row, every second element, and one struct member. */
#define _DEFAULT_SOURCE
#include "../pages.h"
#include <aecute.h>

#include "../support.h"

struct pixel {
    uint8_t r, g, b;
};

static void brighten(int h, int w, int pitch, const float *in, float *out)
{
    AE_KERNEL(brighten)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            AE_SPACE(y, x);
            AE_READS(in[AE_AROUND(y, 2) * pitch + AE_AROUND(x, 2)]);
            out[y * pitch + x] = 2 * in[y * pitch + x];
        }
}

static void decimate(int n, const short *in, const struct pixel *pixels, int *out)
{
    AE_KERNEL(decimate)
    for (int i = 0; i < n; i++)
        out[i] = in[2 * i] + pixels[i].r;
}

int main(void)
{
    for (int w = 1; w < 140; w += w < 34 ? 1 : 15) {
        size_t h = 3, pitch = w + 9, count = (h - 1) * pitch + w;
        float *in = before_fence(count * sizeof *in), *out = before_fence(count * sizeof *out);
        short *samples = before_fence((2 * w - 1) * sizeof *samples);
        struct pixel *pixels = before_fence(w * sizeof *pixels);
        int *sums = before_fence(w * sizeof *sums);
        for (size_t i = 0; i < count; i++)
            in[i] = random_unit();
        for (size_t i = 0; i < (size_t)w; i++)
            samples[2 * i] = pixels[i].r = (uint8_t)next_random();
        brighten(h, w, pitch, in, out);
        decimate(w, samples, pixels, sums);
        PRINT_ARRAY(out, count);
        PRINT_ARRAY(sums, w);
    }
}
