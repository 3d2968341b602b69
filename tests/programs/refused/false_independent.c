/* Tries AE_INDEPENDENT on a loop in which each iteration reads what the one before it wrote. */
#include <aecute.h>
#include <stdio.h>

static void decay(int n, float a[n])
{
    AE_KERNEL(decay)
    for (int i = 1; i < n; i++) {
        AE_SPACE(i);
        AE_INDEPENDENT(); /* refused: AE_INDEPENDENT */
        a[i] += 0.5f * a[i - 1];
    }
}

int main(void)
{
    float a[16] = {64};
    decay(16, a);
    printf("%a\n", a[15]);
    return 0;
}
