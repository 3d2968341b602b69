/* Tries a region that only a single iteration escapes, under a condition. */
#include <aecute.h>

void patch(int n, const int *in, int *out)
{
    AE_KERNEL(patch)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_READS(in[i]);
        out[i] = in[i];
        if (i == 1000)
            out[i] += in[0]; /* refused: iteration i = 1000 */
    }
}
