/* Tries a call of a function whose body the file cannot see. */
#include <aecute.h>
#include <stdio.h>
#include <stdlib.h>

static void dither(int n, int a[n])
{
    AE_KERNEL(dither)
    for (int i = 0; i < n; i++) {
        int noise = rand() % 2; /* refused: rand */
        a[i] = a[i] * 2 + noise;
    }
}

int main(void)
{
    int a[16] = {3, 5, 7};
    dither(16, a);
    printf("%d\n", a[2] / 2);
    return 0;
}
