/* Tries a compaction that keeps more elements than its output is declared to hold. */
/* stops: uses kept[50], which the AE_SHAPE */
#include <aecute.h>

#include "../support.h"

static int keep_large(int n, const float *in, float *kept)
{
    int count = 0;
    AE_KERNEL(keep_large)
    AE_SHAPE(kept, n / 4)
    for (int i = 0; i < n; i++)
        if (in[i] > 0.5f)
            kept[count++] = in[i];
    return count;
}

int main(void)
{
    enum { N = 200 };
    float *in = random_floats(N);
    printf("%d\n", keep_large(N, in, allocate(N / 4, sizeof(float))));
}
