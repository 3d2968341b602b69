/* A convolution applied again and again, so that its data stays on a device. */
#include <aecute.h>

void convolve_repeatedly(int steps, int h, int w, int k, float *in, const float *c, float *out);

void convolve_repeatedly(int steps, int h, int w, int k, float *in, const float *c, float *out)
{
    AE_KERNEL(repeated)
    AE_SPECIALIZE(k, 1, 2)
    for (int step = 0; step < steps; step++) {
        for (int y = k; y < h - k; y++)
            for (int x = k; x < w - k; x++) {
                AE_SPACE(y, x);
                float sum = 0;
                for (int u = -k; u <= k; u++)
                    for (int v = -k; v <= k; v++)
                        sum += c[(k + u) * (2 * k + 1) + k + v] * in[(y + u) * w + x + v];
                out[y * w + x] = sum;
            }
        float *result = out;
        out = in;
        in = result;
    }
}
