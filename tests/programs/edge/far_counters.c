/* Tries counters that run over numbers near the ends of their types, one that ends by wrapping, and steps that wrap. */
#include <aecute.h>
#include <limits.h>

#include "../support.h"

enum { N = 100 };

static void count_multiples(long low, long high)
{
    long count = 0, x;
    AE_KERNEL(count_multiples)
    for (x = low | 1; x <= high; x += 2)
        count += x % 7 == 0;
    printf("%ld %ld\n", count, x);
}

static void squares(uint64_t low, uint64_t high, uint64_t *out)
{
    AE_KERNEL(squares)
    for (uint64_t x = low; x < high; x++) {
        AE_SPACE(x);
        AE_INDEPENDENT();
        AE_WRITES(out[x - low]);
        out[x - low] = x > INT64_MAX ? x * x : x;
    }
}

static void downwards(unsigned n, size_t size, uint64_t *out)
{
    unsigned i;
    AE_KERNEL(downwards)
    {
        for (i = n - 1; i != UINT_MAX; i--)
            out[i] += i;
        for (size_t j = size - 1; j != SIZE_MAX; j--)
            out[j] = out[j + 1] / 2 + j;
    }
    printf("%u\n", i);
}

static void wrapping_steps(int n, uint64_t *out)
{
    int narrow = 0;
    long wide = 1;
    AE_KERNEL(wrapping_steps)
    {
        for (int i = 0; i < n; i++) {
            wide = (int)(wide + 2000000000LL);
            out[i] += wide;
        }
        for (int i = 0; i < n; i++) {
            if (narrow < 0)
                out[i + 1] += out[i];
            narrow = (int)(narrow + 1000000007LL);
        }
    }
    printf("%d %ld\n", narrow, wide);
}

int main(void)
{
    count_multiples(1000000000000000, 1000000000001000);
    count_multiples(LONG_MIN, LONG_MIN + N);
    count_multiples(LONG_MAX, LONG_MIN);
    uint64_t *out = allocate(N + 1, sizeof *out);
    static const uint64_t starts[] = {0, (uint64_t)INT64_MAX - N / 2, UINT64_MAX - N, UINT64_MAX - 1};
    for (int trial = 0; trial < 4; trial++) {
        squares(starts[trial], starts[trial] + N, out);
        downwards(trial * 33, trial * 20, out);
        wrapping_steps(N, out);
        PRINT_ARRAY(out, N);
    }
}
