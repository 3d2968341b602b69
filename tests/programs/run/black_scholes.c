/* European option prices: an array of structs, helpers with early returns and results through pointers. */
/* opencl has its own math */
#include <aecute.h>
#include <stdbool.h>

#include "../support.h"

typedef struct {
    double spot, strike, years;
    bool is_put;
} Option;

static double normal_cdf(double x)
{
    if (x < -8)
        return 0;
    if (x > 8)
        return 1;
    return 0.5 * erfc(-x / sqrt(2.0));
}

static void distances(const Option *o, double rate, double volatility, double *d1, double *d2)
{
    double spread = volatility * sqrt(o->years);
    *d1 = (log(o->spot / o->strike) + (rate + volatility * volatility / 2) * o->years) / spread;
    *d2 = *d1 - spread;
}

static void price(int n, const Option *options, double rate, double volatility, double *prices)
{
    AE_KERNEL(black_scholes)
    for (int i = 0; i < n; i++) {
        double d1, d2;
        distances(&options[i], rate, volatility, &d1, &d2);
        double discounted = options[i].strike * exp(-rate * options[i].years);
        double call = options[i].spot * normal_cdf(d1) - discounted * normal_cdf(d2);
        prices[i] = options[i].is_put ? call - options[i].spot + discounted : call;
    }
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 301);
    Option *options = allocate(n, sizeof *options);
    double *prices = allocate(n, sizeof *prices);
    for (int i = 0; i < n; i++)
        options[i] = (Option){5 + random_below(100), 20 + i % 50, 0.125 * (1 + i % 16), i % 3 == 0};
    price(n, options, 0.02, 0.3, prices);
    PRINT_ARRAY(prices, n);
}
