/* Tries AE_REDUCE on a sum whose running value is stored. */
#include <aecute.h>

void prefix_sums(int n, const float *in, float *out)
{
    float sum = 0;
    AE_KERNEL(prefix_sums)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_REDUCE(sum); /* refused: its running value is used */
        sum += in[i];
        out[i] = sum;
    }
}
