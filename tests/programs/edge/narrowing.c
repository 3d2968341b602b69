/* Tries subscripts, bounds and conditions that wrap in a narrow or unsigned type, and counters near their limits. */
#include <aecute.h>
#include <limits.h>

#include "../support.h"

static void ring(int n, unsigned *slots)
{
    AE_KERNEL(ring)
    for (int i = 0; i < n; i++)
        slots[(uint8_t)i] = slots[(uint8_t)i] * 3 + slots[(uint8_t)(i + 200)];
}

static void conditions(int n, int *out)
{
    AE_KERNEL(conditions)
    for (int i = 0; i < (short)n; i++) {
        signed char small = (signed char)i;
        if (small < 0)
            out[i] += 1;
        if ((unsigned)(i - 100) < 50u)
            out[i] += 2;
        if ((size_t)i - 20 < sizeof(int))
            out[i] += 4;
    }
}

static void near_the_top(int first, int end, int *out)
{
    AE_KERNEL(near_the_top)
    for (int i = first; i < end; i++) {
        AE_SPACE(i);
        AE_TILE(INT_MAX);
        out[i - first] += i % 1000;
    }
}

static void far_apart(long long first, int n, int *out)
{
    AE_KERNEL(far_apart)
    for (long long i = first; i > first - n; i--)
        out[first - i] += (int)(i % 77);
}

int main(void)
{
    enum { N = 700 };
    unsigned *slots = random_ints(256, 1000);
    int *out = random_ints(N, 1000);
    ring(N, slots);
    conditions(65536 + N, out);
    near_the_top(INT_MAX - N, INT_MAX, out);
    near_the_top(INT_MIN, INT_MIN + N, out);
    far_apart(1ll << 40, N, out);
    PRINT_ARRAY(slots, 256);
    PRINT_ARRAY(out, N);
}
