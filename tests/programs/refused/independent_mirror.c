/* Tries AE_INDEPENDENT where the second half of the iterations reads what the first half wrote. */
#include <aecute.h>

void mirror(int n, int *a)
{
    AE_KERNEL(mirror)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_INDEPENDENT(); /* refused: AE_INDEPENDENT is false */
        a[i] = a[n - 1 - i];
    }
}
