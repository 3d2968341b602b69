/* Tries a predecessor that comes later, because the loop counts down. */
#include <aecute.h>

void suffix_sums(int n, int *a)
{
    AE_KERNEL(suffix_sums)
    for (int i = n - 2; i >= 0; i--) {
        AE_SPACE(i);
        AE_AFTER(i + 1);
        AE_AFTER(i - 1); /* refused: AE_AFTER must name an earlier iteration */
        a[i] += a[i + 1];
    }
}
