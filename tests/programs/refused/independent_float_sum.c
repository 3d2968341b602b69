/* Tries AE_INDEPENDENT on a floating-point sum, which regroups only by AE_REDUCE. */
#include <aecute.h>

float total(int n, const float *a)
{
    float sum = 0;
    AE_KERNEL(total)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_INDEPENDENT(); /* refused: add AE_REDUCE(sum) */
        sum += a[i];
    }
    return sum;
}
