/* Deriche's recursive filter: along each row and each column, forwards and back. */
#include <aecute.h>

#include "../support.h"

static void blur(int h, int w, const float in[h][w], float forward[h][w], float back[h][w], float out[h][w])
{
    AE_KERNEL(recursive_blur)
    {
        for (int y = 0; y < h; y++) {
            float last = 0, before = 0, input = 0;
            for (int x = 0; x < w; x++) {
                forward[y][x] = 0.2f * in[y][x] + 0.1f * input + 0.84f * last - 0.6f * before;
                input = in[y][x];
                before = last;
                last = forward[y][x];
            }
        }
        for (int y = 0; y < h; y++) {
            float last = 0, before = 0, input = 0, older = 0;
            for (int x = w - 1; x >= 0; x--) {
                back[y][x] = 0.18f * input + 0.11f * older + 0.84f * last - 0.6f * before;
                older = input;
                input = in[y][x];
                before = last;
                last = back[y][x];
            }
        }
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w; x++)
                out[y][x] = forward[y][x] + back[y][x];
        for (int x = 0; x < w; x++) {
            float last = 0, before = 0, input = 0;
            for (int y = 0; y < h; y++) {
                forward[y][x] = 0.2f * out[y][x] + 0.1f * input + 0.84f * last - 0.6f * before;
                input = out[y][x];
                before = last;
                last = forward[y][x];
            }
        }
    }
}

int main(int argc, char **argv)
{
    int w = size_argument(argc, argv, 61), h = w + 3;
    size_t count = (size_t)h * w;
    float *in = random_floats(count), *forward = random_floats(count), *out = random_floats(count);
    blur(h, w, (void *)in, (void *)forward, random_floats(count), (void *)out);
    PRINT_ARRAY(forward, count);
    PRINT_ARRAY(out, count);
}
