/* Tries what looks like overlap but is none, and must not fall back: one input twice, and halves of one image. */
#include <aecute.h>

#include "../support.h"

static void blend(int h, int w, int pitch, const float *a, const float *b, float *out)
{
    AE_KERNEL(blend)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            out[y * pitch + x] = a[y * pitch + x] - 0.5f * b[y * pitch + x];
}

int main(void)
{
    enum { H = 21, W = 45, PITCH = 2 * W, N = H * PITCH };
    float *image = random_floats(N), *other = random_floats(N);
    blend(H, W, PITCH, image, image + 1, other);
    blend(H, W, PITCH, image, image, image + W);
    blend(H, W, PITCH, image + W, other, image);
    blend(H, W, -PITCH, &image[N - PITCH], &image[N - PITCH], &other[N - W]);
    PRINT_ARRAY(image, N);
    PRINT_ARRAY(other, N);
}
