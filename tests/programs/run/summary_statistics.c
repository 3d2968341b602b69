/* One pass of reductions that regroup exactly, Welford's running variance, which does not, and a sum by AE_REDUCE. */
#include <aecute.h>
#include <limits.h>

#include "../support.h"

struct summary {
    long long sum;
    int low, high, high_at, odd;
    unsigned parity;
};

static void summarise(int n, const int *x, struct summary *s)
{
    AE_KERNEL(summarise)
    for (int i = 0; i < n; i++) {
        s->sum += x[i];
        s->low = x[i] < s->low ? x[i] : s->low;
        if (x[i] >= s->high) {
            s->high = x[i];
            s->high_at = i;
        }
        if (x[i] & 1)
            s->odd++;
        s->parity ^= (unsigned)x[i];
    }
}

static void welford(int n, const int *x)
{
    double mean = 0, squares = 0;

    AE_KERNEL(welford)
    for (int i = 0; i < n; i++) {
        double delta = x[i] - mean;
        mean += delta / (i + 1);
        squares += delta * (x[i] - mean);
    }
    printf("mean %a squares %a\n", mean, squares);
}

/* The terms are small integers, so every order of adding them gives the same double. */
static double energy(int n, const int *x)
{
    double total = 0;

    AE_KERNEL(energy)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_REDUCE(total);
        total += (double)x[i] * x[i];
    }
    return total;
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 5003), *x = random_ints(n, 500);
    struct summary s = {.low = INT_MAX, .high = INT_MIN, .high_at = -1};
    summarise(n, x, &s);
    printf("%lld %d %d %d %d %u\n", s.sum, s.low, s.high, s.high_at, s.odd, s.parity);
    welford(n, x);
    printf("energy %a\n", energy(n, x));
}
