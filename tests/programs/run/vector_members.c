/* Interleaved members: treated alike, treated differently, left alone, and as an innermost loop. */
#include "../support.h"
#include <aecute.h>

typedef struct {
    float r, g, b;
} rgb;

typedef struct {
    uint8_t r, g, b, a;
} rgba;

typedef struct {
    double re, im;
} complex_number;

static void tint(int n, float red, const rgb *gain, rgb *pixels)
{
    AE_KERNEL(tint)
    for (int i = 0; i < n; i++) {
        pixels[i].r = pixels[i].r * gain->r + red;
        pixels[i].g = pixels[i].g * gain->g + 0.25f;
        pixels[i].b = pixels[i].b * gain->b + 0.5f;
    }
}

static void rotate_colours(int n, rgb *pixels)
{
    AE_KERNEL(rotate_colours)
    for (int i = 0; i < n; i++) {
        rgb old = pixels[i];
        pixels[i].r = old.g * 0.5f + old.r * old.r;
        pixels[i].g = old.b * 0.5f + old.g * old.g;
        pixels[i].b = old.r * 0.5f + old.b * old.b;
    }
}

static void premultiply(int n, rgba *pixels)
{
    AE_KERNEL(premultiply)
    for (int i = 0; i < n; i++) {
        pixels[i].r = (uint8_t)(pixels[i].r * pixels[i].a / 255);
        pixels[i].b = (uint8_t)(pixels[i].b * pixels[i].a / 255);
    }
}

static void to_grey(int n, const uint8_t *colour, uint8_t *grey)
{
    AE_KERNEL(to_grey)
    for (int i = 0; i < n; i++)
        grey[i] = (uint8_t)((77 * colour[3 * i] + 150 * colour[3 * i + 1] + 29 * colour[3 * i + 2]) >> 8);
}

static void smooth_channels(int n, const int *weight, const uint8_t *in, uint8_t *out)
{
    AE_KERNEL(smooth_channels)
    for (int i = 1; i < n - 1; i++)
        for (int c = 0; c < 3; c++)
            out[3 * i + c] = (uint8_t)((in[3 * i - 3 + c] + weight[c] * in[3 * i + c] + in[3 * i + 3 + c]) / 7);
}

static void weigh(int n, const float weights[4], float (*pairs)[2], float (*quads)[4])
{
    AE_KERNEL(weigh)
    {
        for (int i = 0; i < n; i++) {
            pairs[i][0] *= weights[2];
            pairs[i][1] *= weights[3];
        }
        for (int i = 0; i < n; i++)
            for (int c = 0; c < 4; c++)
                quads[i][c] *= weights[c];
    }
}

static void square(int n, const complex_number *in, complex_number *out)
{
    AE_KERNEL(square)
    for (int i = 0; i < n; i++) {
        out[i].re = in[i].re * in[i].re - in[i].im * in[i].im;
        out[i].im = 2 * in[i].re * in[i].im;
    }
}

int main(int argc, char **argv)
{
    for (int n = size_argument(argc, argv, 150); n > 0; n--) {
        rgb *pixels = random_floats(3 * (size_t)n);
        tint(n, 0.125f, random_floats(3), pixels);
        rotate_colours(n, pixels);
        PRINT_ARRAY(pixels, n);

        rgba *bytes = random_bytes(4 * (size_t)n, 256);
        premultiply(n, bytes);
        PRINT_ARRAY(bytes, n);

        uint8_t *colour = random_bytes(3 * (size_t)n, 256), *smooth = random_bytes(3 * (size_t)n, 256);
        uint8_t *grey = allocate(n, 1);
        smooth_channels(n, random_ints(3, 6), colour, smooth);
        to_grey(n, smooth, grey);
        PRINT_ARRAY(smooth, 3 * n);
        PRINT_ARRAY(grey, n);

        float(*pairs)[2] = random_floats(2 * (size_t)n), (*quads)[4] = random_floats(4 * (size_t)n);
        weigh(n, random_floats(4), pairs, quads);
        PRINT_ARRAY(pairs, n);
        PRINT_ARRAY(quads, n);

        complex_number *squares = allocate(n, sizeof *squares);
        square(n, random_doubles(2 * (size_t)n), squares);
        PRINT_ARRAY(squares, n);
    }
    return 0;
}
