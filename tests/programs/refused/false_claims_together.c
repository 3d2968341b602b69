/* Tries false claims in two kernels, all of which are reported in one run. */
#include <aecute.h>

void first(int n, const int *in, int *out)
{
    AE_KERNEL(first)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_READS(in[i]);
        AE_WRITES(out[i]);
        int next = in[i + 1]; /* refused: AE_READS(in[i + 1]) would be right */
        out[i + 1] = next;    /* refused: AE_WRITES(out[i + 1]) would be right */
    }
}

void second(int n, int *a)
{
    AE_KERNEL(second)
    for (int i = 1; i < n; i++) {
        AE_SPACE(i);
        AE_INDEPENDENT(); /* refused: AE_INDEPENDENT is false */
        a[i] = a[i / 2] + 1;
    }
}
