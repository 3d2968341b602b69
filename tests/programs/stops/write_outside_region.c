/* Tries a scatter whose index is so wild that touching it would fault before any message. */
/* stops: iteration i = 63 writes out[-2000000000], which the AE_WRITES */
#include <aecute.h>

#include "../support.h"

static void scatter(int n, const int *index, int *out)
{
    AE_KERNEL(scatter)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_WRITES(out[AE_SPAN(0, n - 1)]);
        out[index[i]] = i;
    }
}

int main(void)
{
    enum { N = 100 };
    int *index = random_ints(N, N), *out = allocate(N, sizeof *out);
    index[63] = -2000000000;
    scatter(N, index, out);
    PRINT_ARRAY(out, N);
}
