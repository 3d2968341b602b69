/* Tries a scratch row whose incoming values are read, and a specialised scalar at listed and unlisted values. */
#include <aecute.h>

#include "../support.h"

static void smear(int h, int w, int k, const int *in, int *carry, int *out)
{
    AE_KERNEL(smear)
    AE_SCRATCH(carry)
    AE_SPECIALIZE(k, -1, 0, 2)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            out[y * w + x] = carry[x] * k;
            for (int r = 0; r < k; r++)
                out[y * w + x] += r;
            if (in[y * w + x] % 3)
                carry[x] = in[y * w + x];
        }
}

int main(void)
{
    enum { H = 17, W = 53, N = H * W };
    int *in = random_ints(N, 1000), out[N];
    for (int k = -2; k <= 3; k++) {
        smear(H, W, k, in, random_ints(W, 1000), out);
        PRINT_ARRAY(out, N);
    }
}
