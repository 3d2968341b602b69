/* Tries a write region of one element around a body that writes a pair. */
#include <aecute.h>

void duplicate(int n, const float *in, float *out)
{
    AE_KERNEL(duplicate)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_WRITES(out[2 * i]);
        out[2 * i] = in[i];
        out[2 * i + 1] = in[i]; /* refused: AE_WRITES(out[AE_SPAN(2 * i, 2 * i + 1)]) would be right */
    }
}
