/* One unsigned comparison tests both ends of a row, since `x + v` wraps around at the left. The reads then cannot be
 * assumed not to wrap, but the writes still can. */
#define _DEFAULT_SOURCE
#include <aecute.h>

#include "../pages.h"
#include "../support.h"

static void zero_padded(unsigned h, unsigned w, const float *in, float *out)
{
    AE_KERNEL(zero_padded)
    for (unsigned y = 0; y < h; y++)
        for (unsigned x = 0; x < w; x++) {
            float sum = 0;
            for (int u = -2; u <= 1; u++)
                for (int v = -1; v <= 3; v++)
                    if (y + u < h && x + v < w)
                        sum += in[(y + u) * w + x + v];
            out[y * w + x] = sum;
        }
}

int main(void)
{
    static const unsigned sizes[][2] = {{1, 1}, {2, 7}, {32, 32}, {37, 71}};
    for (int i = 0; i < 4; i++) {
        unsigned count = sizes[i][0] * sizes[i][1];
        float *in = count % 2 ? before_fence(count * sizeof *in) : fenced_pages(1);
        float *out = before_fence(count * sizeof *out);
        for (unsigned j = 0; j < count; j++)
            in[j] = (float)(j % 23) / 7;
        zero_padded(sizes[i][0], sizes[i][1], in, out);
        PRINT_ARRAY(out, count);
    }
}
