/* Tries errno across a first launch, which starts the runtime, and across a later one. */
#include <aecute.h>
#include <errno.h>

#include "../support.h"

static void halve(int n, float *a)
{
    AE_KERNEL(halve)
    for (int i = 0; i < n; i++)
        a[i] /= 2;
}

int main(void)
{
    enum { N = 20000 };
    float *a = random_floats(N);
    errno = EILSEQ;
    halve(N, a);
    int first = errno;
    errno = 0;
    halve(N, a);
    int second = errno;
    printf("%d %d\n", first == EILSEQ, second);
    PRINT_ARRAY(a, N);
}
