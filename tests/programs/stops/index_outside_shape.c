/* Tries a computed index that is one beyond the declared shape. */
/* stops: uses table[37], which the AE_SHAPE */
#include <aecute.h>

#include "../support.h"

static void quantise(int n, int levels, const float *in, const float *table, float *out)
{
    AE_KERNEL(quantise)
    AE_SHAPE(table, levels)
    for (int i = 0; i < n; i++)
        out[i] = table[(int)(in[i] * levels)];
}

int main(void)
{
    enum { N = 100, LEVELS = 37 };
    float *in = random_floats(N), out[N];
    in[58] = 1;
    quantise(N, LEVELS, in, random_floats(LEVELS), out);
    PRINT_ARRAY(out, N);
}
