/* The sieve of Eratosthenes, a compaction of its primes, and Euclid's and Collatz's loops for each number. */
#include <aecute.h>

#include "../support.h"

static int sieve(int n, char *composite, int *primes)
{
    int count = 0;

    AE_KERNEL(sieve)
    AE_SHAPE(primes, n)
    {
        for (int p = 2; p * p <= n; p++)
            if (!composite[p])
                for (int multiple = p * p; multiple <= n; multiple += p)
                    composite[multiple] = 1;
        for (int i = 2; i <= n; i++)
            if (!composite[i])
                primes[count++] = i;
    }
    return count;
}

static unsigned gcd(unsigned a, unsigned b)
{
    while (b) {
        unsigned rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static void orbits(unsigned n, unsigned *result)
{
    AE_KERNEL(orbits)
    for (unsigned i = n; i > 0; --i) {
        unsigned steps = 0;
        for (uint64_t x = i; x != 1; steps++)
            x = x % 2 ? 3 * x + 1 : x / 2;
        result[i - 1] = steps << 16 | gcd(i, steps);
    }
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 1009), *primes = allocate(n, sizeof *primes);
    unsigned *result = allocate(n, sizeof *result);
    printf("primes %d\n", sieve(n, allocate(n + 1, 1), primes));
    orbits(n, result);
    PRINT_ARRAY(primes, n);
    PRINT_ARRAY(result, n);
}
