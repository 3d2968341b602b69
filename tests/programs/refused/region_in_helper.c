/* Tries a read that escapes its region inside a helper function. */
#include <aecute.h>

static float slope(const float *a, int i)
{
    return a[i + 1] - a[i - 1]; /* refused: AE_READS(in[AE_AROUND(i, 1)]) would be right */
}

void differentiate(int n, const float *in, float *out)
{
    AE_KERNEL(differentiate)
    for (int i = 1; i < n - 1; i++) {
        AE_SPACE(i);
        AE_READS(in[AE_SPAN(i, i + 1)]);
        out[i] = slope(in, i);
    }
}
