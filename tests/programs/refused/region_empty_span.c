/* Tries a span with its ends exchanged, which is empty. */
#include <aecute.h>

void pairs(int n, const int *in, int *out)
{
    AE_KERNEL(pairs)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_READS(in[AE_SPAN(i + 1, i)]);
        out[i] = in[i] + in[i + 1]; /* refused: AE_READS(in[AE_SPAN(i, i + 1)]) would be right */
    }
}
