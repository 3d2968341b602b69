/* Tries a false AE_ASSUME where a fallback is an error. */
/* stops: AE_ASSUME(n % 8 == 0) is false */
#include <aecute.h>

#include "../support.h"

static void negate(int n, float *a)
{
    AE_KERNEL(negate)
    AE_ASSUME(n % 8 == 0)
    for (int i = 0; i < n; i++)
        a[i] = -a[i];
}

int main(void)
{
    float *a = random_floats(21);
    negate(21, a);
    PRINT_ARRAY(a, 21);
}
