/* A remainder by a size is not data, where the dividend stays within a few periods. */
#include <aecute.h>

void rotate(int n, float *a)
{
    AE_KERNEL(rotate)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_INDEPENDENT(); /* refused: AE_INDEPENDENT is false */
        a[i] = a[(i + n - 1) % n];
    }
}

void smooth(int n, const float *in, float *out)
{
    AE_KERNEL(smooth)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_READS(in[AE_AROUND(i, 1)]);
        out[i] = in[i] + in[(i + 1) % n]; /* refused: which its AE_READS does not cover */
    }
}
