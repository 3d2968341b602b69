/* Pixels and samples that are interleaved, halved or gathered: each kernel needs one way to rearrange its lanes. */
#include <aecute.h>

#include "../support.h"

static void to_yuv(int n, const uint8_t *rgb, uint8_t *yuv)
{
    AE_KERNEL(to_yuv)
    for (int i = 0; i < n; i++) {
        int r = rgb[3 * i], g = rgb[3 * i + 1], b = rgb[3 * i + 2];
        yuv[3 * i] = (uint8_t)((77 * r + 150 * g + 29 * b + 128) >> 8);
        yuv[3 * i + 1] = (uint8_t)(((-43 * r - 85 * g + 128 * b) >> 8) + 128);
        yuv[3 * i + 2] = (uint8_t)(((128 * r - 107 * g - 21 * b) >> 8) + 128);
    }
}

static uint8_t clamp_byte(int value)
{
    return (uint8_t)(value < 0 ? 0 : value > 255 ? 255 : value);
}

static void from_planes(int h, int w, const uint8_t *luma, const int8_t *blue, const int8_t *red, uint8_t *rgba)
{
    AE_KERNEL(from_planes)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            int at = y / 2 * ((w + 1) / 2) + x / 2, l = luma[y * w + x];
            uint8_t *pixel = &rgba[4 * (y * w + x)];
            pixel[0] = clamp_byte(l + (91 * red[at] >> 6));
            pixel[1] = clamp_byte(l - ((22 * blue[at] + 46 * red[at]) >> 6));
            pixel[2] = clamp_byte(l + (113 * blue[at] >> 6));
            pixel[3] = 255;
        }
}

/* One signed byte of four, under a condition. */
static void fade(int n, int8_t (*pixels)[4])
{
    AE_KERNEL(fade)
    for (int i = 0; i < n; i++)
        if (pixels[i][3] < 0)
            pixels[i][1] = (int8_t)(pixels[i][1] * pixels[i][2] >> 7);
}

static void mix_right(int n, const float *gain, int16_t *stereo)
{
    AE_KERNEL(mix_right)
    for (int i = 0; i < n; i++)
        stereo[2 * i + 1] = (int16_t)(gain[i] * (float)stereo[2 * i]);
}

/* All of it fits bytes, with signs and without. */
static int open_and_peak(int h, int w, const uint8_t *in, const int8_t *level, uint8_t *out)
{
    int8_t lowest = 127;
    AE_KERNEL(open_and_peak)
    {
        for (int y = 0; y < h - 1; y++)
            for (int x = 1; x < w; x++) {
                int a = in[y * w + x - 1], b = in[(y + 1) * w + x], c = out[y * w + x];
                if (level[y * w + x] > -100)
                    out[y * w + x] = (uint8_t)((a < b ? a : b) > c ? a - c : ~b);
            }
        for (int i = 0; i < h * w; i++)
            if (in[i] > 200 && level[i] < lowest)
                lowest = level[i];
    }
    return lowest;
}

/* Five members in place, each from the one that was stored just before. */
static void running_members(int n, float (*items)[5])
{
    AE_KERNEL(running_members)
    for (int i = 0; i < n; i++)
        for (int m = 0; m < 5; m++)
            items[i][m] = items[i][m] * 0.5f + items[i][(m + 4) % 5];
}

static void warp(int h, int w, const uint8_t *in, const float *dx, const float *dy, uint8_t *out)
{
    AE_KERNEL(warp)
    AE_SHAPE(in, (h + 2) * (w + 2) * 2)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            int u = x + (int)(2 * dx[y * w + x]), v = y + (int)(2 * dy[y * w + x]);
            const uint8_t *p = &in[(v * (w + 2) + u) * 2];
            out[y * w + x] = (uint8_t)((p[0] + 2 * p[1] + 2 * p[2] + 3 * p[3]) / 8);
        }
}

static void look_up(int n, int size, const int *keys, const double *table, const float *gain, float *out)
{
    AE_KERNEL(look_up)
    AE_SHAPE(table, size)
    AE_SHAPE(gain, size)
    for (int i = 0; i < n; i++) {
        int key = keys[i] - 3;
        float x = out[i];
        if (key >= 0)
            x = x / (gain[key] + 1) + sqrtf(x) / (float)(table[key] + 2);
        out[i] = x;
    }
}

int main(int argc, char **argv)
{
    int h = size_argument(argc, argv, 21), w = h + 116, n = h * w, quarter = (h + 1) / 2 * ((w + 1) / 2);
    uint8_t *yuv = allocate(n, 3), *rgba = allocate(n, 4), *warped = allocate(n, 1);
    to_yuv(n, random_bytes((size_t)3 * n, 256), yuv);
    PRINT_ARRAY(yuv, 3 * n);
    int8_t *blue = random_bytes(quarter, 256), *red = random_bytes(quarter, 256);
    from_planes(h, w, yuv, blue, red, rgba);
    PRINT_ARRAY(rgba, 4 * n);
    int8_t(*pixels)[4] = random_bytes((size_t)4 * n, 256);
    fade(n, pixels);
    PRINT_ARRAY(pixels, n);
    printf("%d\n", open_and_peak(h, w, yuv, pixels[0], warped));
    PRINT_ARRAY(warped, n);

    float *dx = random_floats(n), *dy = random_floats(n), (*items)[5] = random_floats((size_t)5 * n);
    int16_t *stereo = random_bytes((size_t)4 * n, 256);
    mix_right(n, dx, stereo);
    PRINT_ARRAY(stereo, 2 * n);
    running_members(n, items);
    PRINT_ARRAY(items, n);
    warp(h, w, random_bytes((size_t)(h + 2) * (w + 2) * 2, 256), dx, dy, warped);
    PRINT_ARRAY(warped, n);
    double *table = random_doubles(97);
    float *gain = random_floats(97);
    look_up(n, 97, random_ints(n, 100), table, gain, dy);
    PRINT_ARRAY(dy, n);
}
