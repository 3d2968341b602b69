/* A layer of a neural network: a padded convolution of stride 2 over channels, a bias and a rectifier. */
#include <aecute.h>

#include "../support.h"

static void layer(int channels, int filters, int h, int w, const float *in, const float *weights, const float *bias,
                  float *out)
{
    const int out_h = (h + 1) / 2, out_w = (w + 1) / 2;

    AE_KERNEL(convolution_layer)
    for (int f = 0; f < filters; f++)
        for (int y = 0; y < out_h; y++)
            for (int x = 0; x < out_w; x++) {
                float sum = bias[f];
                for (int c = 0; c < channels; c++)
                    for (int ky = 0; ky < 3; ky++)
                        for (int kx = 0; kx < 3; kx++) {
                            int iy = 2 * y + ky - 1, ix = 2 * x + kx - 1;
                            if (iy < 0 || iy >= h || ix < 0 || ix >= w)
                                continue;
                            sum += in[(c * h + iy) * w + ix] * (weights[((f * channels + c) * 3 + ky) * 3 + kx] - 0.5f);
                        }
                out[f * out_h * out_w + y * out_w + x] = sum > 0 ? sum : 0;
            }
}

int main(int argc, char **argv)
{
    size_t h = size_argument(argc, argv, 21), w = h + 22, channels = 5, filters = 7,
           count = filters * ((h + 1) / 2) * ((w + 1) / 2);
    float *in = random_floats(channels * h * w), *weights = random_floats(filters * channels * 9);
    float *bias = random_floats(filters), *out = random_floats(count);
    layer(channels, filters, h, w, in, weights, bias, out);
    PRINT_ARRAY(out, count);
}
