/* Two parts of one array, at offsets that make them lie apart, touch, or overlap in either direction. */
#include <aecute.h>

#include "../support.h"

static void smooth(size_t n, size_t from, size_t to, float *a)
{
    AE_KERNEL(smooth)
    for (size_t i = 1; i < n; i++)
        a[to + i] = 0.5f * (a[from + i - 1] + a[from + i + 1]);
}

static void turns(int n, int rounds, int *both)
{
    AE_KERNEL(turns)
    for (int round = 0, old = 0, new = n; round < rounds; round++) {
        for (int i = 1; i < n - 1; i++)
            both[new + i] = (both[old + i - 1] + both[old + i + 1]) / 2;
        int spare = old;
        old = new;
        new = spare;
    }
}

int main(void)
{
    enum { N = 700 };
    static const size_t offsets[] = {0, 1, 2, N - 2, N - 1, N, N + 1, N + 2};
    float *a = random_floats(3 * N);
    for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++) {
        smooth(N, 0, offsets[i], a);
        smooth(N, offsets[i], 0, a);
        PRINT_ARRAY(a, 3 * N);
    }
    int *both = random_ints(2 * N, 1000);
    turns(N, 5, both);
    PRINT_ARRAY(both, 2 * N);
}
