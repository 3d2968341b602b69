/* Tries an annotation that becomes the whole body of an unbraced loop and pushes the real statement out. */
#include <aecute.h>
#include <stdio.h>

static void twice(int n, int *a)
{
    int i;
    AE_KERNEL(twice)
    for (i = 0; i < n; i++)
        AE_SPACE(i); /* refused: brace */
    a[i] *= 2;
}

int main(void)
{
    int a[5] = {1, 2, 3, 4, 5};
    twice(4, a);
    printf("%d %d\n", a[0], a[4]);
    return 0;
}
