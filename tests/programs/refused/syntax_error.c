/* Tries plain mistakes in C, in and around annotations: clang's errors are passed on. */
#include <aecute.h>

void broken(int n, int *a)
{
    AE_KERNEL(broken)
    for (int i = 0; i < n; i++) {
        AE_READS(b[i]);     /* refused: use of undeclared identifier 'b' */
        AE_WRITES(a[i][0]); /* refused: subscripted value is not an array */
        a[i] = 0;
    }
}
