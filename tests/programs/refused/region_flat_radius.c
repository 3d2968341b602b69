/* Tries a flat region that is one column short of a window of run-time radius. */
#include <aecute.h>

void box(int h, int w, int k, const int *in, int *out)
{
    AE_KERNEL(box)
    for (int y = k; y < h - k; y++)
        for (int x = k; x < w - k; x++) {
            AE_SPACE(y, x);
            AE_READS(in[AE_AROUND(y, k) * w + AE_SPAN(x - k, x + k - 1)]);
            int sum = 0;
            for (int u = -k; u <= k; u++)
                for (int v = -k; v <= k; v++)
                    sum += in[(y + u) * w + x + v]; /* refused: AE_READS(in[AE_AROUND(y, k) * w + AE_AROUND(x, k)]) */
            out[y * w + x] = sum;
        }
}
