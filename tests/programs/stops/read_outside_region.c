/* Tries a gather whose index, in one iteration, leaves the declared band. */
/* stops: iteration i = 41 reads x[77], which the AE_READS */
#include <aecute.h>

#include "../support.h"

static void gather(int n, const int *index, const float *x, float *y)
{
    AE_KERNEL(gather)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_READS(x[AE_SPAN(i, i + 2)]);
        y[i] = x[index[i]];
    }
}

int main(void)
{
    enum { N = 100 };
    int index[N];
    float y[N];
    for (int i = 0; i < N; i++)
        index[i] = i + 1;
    index[41] = 77;
    gather(N, index, random_floats(N + 2), y);
    PRINT_ARRAY(y, N);
}
