/* A saturating fixed-point FIR filter that walks pointers, and a biquad on each of several interleaved channels. */
#include <aecute.h>

#include "../support.h"

static void fir(int samples, int taps, const int16_t *coefficient, const int16_t *in, int16_t *out)
{
    AE_KERNEL(fir)
    for (int n = 0; n < samples; n++) {
        const int16_t *c = coefficient, *x = &in[n + taps - 1];
        int64_t sum = 1 << 14;
        for (int k = taps; k > 0; k--)
            sum += (int32_t)*c++ * *x--;
        if (sum > 0x3fffffff)
            sum = 0x3fffffff;
        else if (sum < -0x40000000)
            sum = -0x40000000;
        *out++ = (int16_t)(sum >> 15);
    }
}

static void biquad(int frames, int channels, float *audio)
{
    static const float b[3] = {0.2f, 0.4f, 0.2f}, a[2] = {-0.4f, 0.2f};

    AE_KERNEL(biquad)
    for (int c = 0; c < channels; c++) {
        float z1 = 0, z2 = 0;
        for (int n = 0; n < frames; n++) {
            float x = audio[n * channels + c], y = b[0] * x + z1;
            z1 = b[1] * x - a[0] * y + z2;
            z2 = b[2] * x - a[1] * y;
            audio[n * channels + c] = y;
        }
    }
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 307), taps = 13, channels = 19;
    int16_t *coefficient = random_bytes(2 * taps, 256), *in = random_bytes(2 * (n + taps - 1), 256);
    int16_t *out = allocate(n, sizeof *out);
    float *audio = random_floats(n * channels);
    fir(n, taps, coefficient, in, out);
    biquad(n, channels, audio);
    PRINT_ARRAY(out, n);
    PRINT_ARRAY(audio, n * channels);
}
