/* Tries AE_INDEPENDENT on a loop that carries a value in a scalar. */
#include <aecute.h>

void differences(int n, const float *in, float *out)
{
    float previous = 0;
    AE_KERNEL(differences)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_INDEPENDENT(); /* refused: reads 'previous' */
        out[i] = in[i] - previous;
        previous = in[i];
    }
}
