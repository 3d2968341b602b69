/* Monte Carlo transport: each particle has its own generator, and bisects a table for its cross-section. */
#include <aecute.h>

#include "../support.h"

static uint64_t xorshift(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    return *state ^= *state << 17;
}

static int bisect(const long double *table, int count, long double value)
{
    int low = 0, high = count - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (table[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static long transport(long long particles, int groups, const long double *energy, signed char *collisions)
{
    long escaped = 0;

    AE_KERNEL(monte_carlo)
    AE_SHAPE(energy, groups)
    for (long long p = 0; p < particles; p += 1) {
        uint64_t state = 0x9e3779b97f4a7c15u * (uint64_t)(p + 1);
        double depth = 0;
        for (collisions[p] = 0; collisions[p] < 20 && depth < 1; collisions[p]++)
            depth += 0.6 / (1 + bisect(energy, groups, (xorshift(&state) >> 11) * 0x1p-53L));
        escaped += depth >= 1;
    }
    return escaped;
}

int main(int argc, char **argv)
{
    int particles = size_argument(argc, argv, 499);
    long double energy[37];
    signed char *collisions = allocate(particles, 1);
    for (int g = 0; g < 37; g++)
        energy[g] = g * g / 1296.0L;
    printf("escaped %ld\n", transport(particles, 37, energy, collisions));
    PRINT_ARRAY(collisions, particles);
}
