/* Tries reductions into elements that data chooses. AE_INDEPENDENT leaves them out, so it does not make them race. */
#include <aecute.h>

#include "../support.h"

enum { N = 30000, BINS = 8 };

static void count(int n, const uint8_t *keys, int *declared, int *recognised)
{
    AE_KERNEL(count)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_INDEPENDENT();
        AE_REDUCE(declared[AE_ALL]);
        declared[keys[i] % BINS]++;
        recognised[keys[i] % BINS] += 3;
    }
}

static void parity(int n, const uint8_t *keys, const int *values, int *bins)
{
    AE_KERNEL(parity)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_INDEPENDENT();
        bins[keys[i] % BINS] ^= values[i];
    }
}

/* The subscript reads the running counts, so this is no reduction. */
static void chase(int n, const uint8_t *keys, unsigned *bins)
{
    AE_KERNEL(chase)
    for (int i = 0; i < n; i++)
        bins[bins[keys[i] % BINS] % BINS] += 1;
}

int main(void)
{
    const uint8_t *keys = random_bytes(N, 256);
    static int declared[BINS], recognised[BINS], parities[BINS];
    static unsigned chased[BINS];
    count(N, keys, declared, recognised);
    parity(N, keys, random_ints(N, 1000), parities);
    chase(N, keys, chased);
    PRINT_ARRAY(declared, BINS);
    PRINT_ARRAY(recognised, BINS);
    PRINT_ARRAY(parities, BINS);
    PRINT_ARRAY(chased, BINS);
}
