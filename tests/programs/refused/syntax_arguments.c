/* Tries annotations whose arguments are of the wrong kind or number. */
#include <aecute.h>

void spaces(int n, int a[n][n])
{
    AE_KERNEL(spaces)
    for (int i = 1; i < n; i++) {
        for (int j = 0; j < n; j++) {
            AE_SPACE(i, n); /* refused: names 'n', which is not the counter of an enclosing loop */
            a[i][j] = 0;
        }
        for (int j = 0; j < n; j++) {
            AE_SPACE(j, j); /* refused: names 'j' twice */
            a[i][j] = 0;
        }
        for (int j = 1; j < n; j *= 2) {
            AE_SPACE(i, j); /* refused: names 'j', whose loop does not count */
            a[i][j] = 0;
        }
        for (int j = 0; j < n; j++) {
            AE_SPACE(i, j);
            AE_AFTER(i - 1);  /* refused: AE_AFTER has 1 argument, but needs one for each counter */
            AE_INDEPENDENT(); /* refused: remove the one that is wrong */
            a[i][j] = 0;
        }
        for (int j = 0; j < n; j++) {
            AE_TILE(8, 8); /* refused: name the counters with AE_SPACE */
            a[i][j] = 0;
        }
    }
}

void arguments(int n, int k, double radius, float *a)
{
    AE_KERNEL(arguments)
    AE_SHAPE(n, 4)      /* refused: AE_SHAPE takes a pointer to data */
    AE_SPECIALIZE(k, n) /* refused: must be constants */
    AE_SCRATCH(n + 1)   /* refused: AE_SCRATCH takes the names of arrays and pointers */
    for (int i = 0; i < n; i++) {
        AE_TILE(-4);                       /* refused: cannot be negative */
        AE_READS(a[AE_AROUND(i, radius)]); /* refused: AE_AROUND takes integers, and this has the type 'double' */
        AE_READS(a[i] + 1);                /* refused: AE_READS takes regions */
        AE_WRITES(a[AE_SPAN(0, k++)]);     /* refused: have side effects */
        a[i] = 0;
    }
}
