/* One lane of a gather whose checks are tested in vectors. */
/* stops: the kernel uses table[64], which the AE_SHAPE on line 10 does not cover */
#include <aecute.h>

#include "../support.h"

static void look_up(int n, const int *keys, const float *table, float *out)
{
    AE_KERNEL(look_up)
    AE_SHAPE(table, 64)
    for (int i = 0; i < n; i++)
        out[i] = sqrtf(table[keys[i]] / (out[i] + 1)) / (out[i] + 2);
}

int main(void)
{
    int *keys = random_ints(200, 64);
    keys[77] = 64;
    float *out = allocate(200, sizeof *out);
    look_up(200, keys, random_floats(64), out);
    PRINT_ARRAY(out, 200);
}
