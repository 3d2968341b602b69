/* Tries annotations in the wrong places. */
#include <aecute.h>

#define DEFINE_CLEAR(name)          \
    void name(int n, int *a)        \
    {                               \
        AE_KERNEL(name)             \
        for (int i = 0; i < n; i++) \
            a[i] = 0;               \
    }

DEFINE_CLEAR(clear) /* refused: is made by a macro that also makes the code around it */

void outside(int n, int *a)
{
    AE_ASSUME(n > 0) /* refused: AE_ASSUME must follow AE_KERNEL */
    for (int i = 0; i < n; i++)
        a[i] = 0;
    for (int i = 0; i < n; i++) {
        AE_SPACE(i); /* refused: AE_SPACE is outside any kernel */
        a[i] = 0;
    }
}

void inside(int n, int *a, int next)
{
    AE_KERNEL(inside)
    {
        AE_INDEPENDENT(); /* refused: must stand at the top of a loop's braced body */
        for (int i = 0; i < n; i++) {
            a[i] = 0;
            AE_WRITES(a[i]); /* refused: only declarations may come before it */
        }
        for (int i = 0; i < n; i++) {
            int slot = next++;
            AE_WRITES(a[slot]); /* refused: follows a declaration with side effects */
            a[slot] = AE_ALL;   /* refused: AE_ALL can only stand in a subscript of a region */
        }
        AE_KERNEL(nested) /* refused: inside another kernel */
        for (int i = 0; i < n; i++)
            a[i] = 1;
    }
    AE_KERNEL(inside) /* refused: already has a kernel named 'inside' */
    for (int i = 0; i < n; i++)
        a[i] = 2;
    AE_KERNEL(empty); /* refused: prefixes take none */
    AE_KERNEL("text") /* refused: name must be an identifier */
    for (int i = 0; i < n; i++)
        a[i] = 3;
}
