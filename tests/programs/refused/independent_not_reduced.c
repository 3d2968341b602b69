/* AE_REDUCE frees only accumulations, not a value that moves from one element to another. */
#include <aecute.h>

void shift(int n, float *a)
{
    AE_KERNEL(shift)
    for (int i = 1; i < n; i++) {
        AE_SPACE(i);
        AE_INDEPENDENT(); /* refused: AE_INDEPENDENT is false */
        AE_REDUCE(a[AE_ALL]);
        a[i] = a[i - 1] + 1;
    }
}
