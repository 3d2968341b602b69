/* Tries a precedence of distance 2, whose closure never reaches the distance 3 of the flow. */
#include <aecute.h>

void echo(int n, float *a)
{
    AE_KERNEL(echo)
    for (int i = 3; i < n; i++) {
        AE_SPACE(i);
        AE_AFTER(i - 2); /* refused: add AE_AFTER(i - 3) */
        a[i] += a[i - 3];
    }
}
