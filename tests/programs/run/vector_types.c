/* Lanes of every width side by side, and integer code on either side of what fits 16-bit lanes. */
#include "../support.h"
#include <aecute.h>

static void fits(int n, const uint8_t *a, const int8_t *b, uint8_t *out, int16_t *wide)
{
    AE_KERNEL(fits)
    for (int i = 0; i < n; i++) {
        int edge = abs(a[i] - b[i]) * 3 - 100;
        out[i] = (uint8_t)(edge < 0 ? 0 : edge > 255 ? 255 : edge);
        wide[i] = (int16_t)((a[i] * 257 >> 3) + edge / 7 + (int8_t)(a[i] + i) + (b[i] >> 2) + (a[i] > b[i]));
    }
}

static void nearly_fits(int n, const uint8_t *a, uint8_t *out)
{
    AE_KERNEL(nearly_fits)
    for (int i = 0; i < n - 2; i++) {
        int sum = 0;
        for (int t = 0; t < 3; t++)
            sum += 86 * (a[i + t] | 252);
        out[i] = (uint8_t)(sum >> 9);
    }
}

static void mixed(int n, const uint16_t *a, const float *f, const _Bool *flag, double *real, int8_t *small, _Bool *test)
{
    AE_KERNEL(mixed)
    for (int i = 0; i < n; i++) {
        long long big = (long long)a[i] * 100003 - 3000000000;
        unsigned high = a[i] * 65537u;
        real[i] = (double)big + high + (float)high + (flag[i] ? f[i] : -f[n - 1 - i]) + flag[i];
        small[i] = (int8_t)((int)(f[i] * 200 - 100) + (big >> (a[i] & 31)));
        test[i] = flag[i] ? real[i] > 0 : small[i];
    }
}

static void divisions(int n, int by, const int *a, const unsigned *b, int *out, unsigned *rest)
{
    AE_KERNEL(divisions)
    for (int i = 0; i < n; i++) {
        int large = (a[i] - 500) * 4294967;
        out[i] = large / by + large % 10 + (a[i] % 3 ? 1000 / (a[i] % 3) : 0);
        rest[i] = (b[i] * 4294967u) % (b[i] + 1) + b[i] * 4294967u / 7 + (b[i] << (a[i] & 15));
    }
}

static void functions(int n, const float *a, const double *b, float *out, double *wide)
{
    AE_KERNEL(functions)
    {
        for (int i = 0; i < n; i++) {
            float x = 9 * a[i] - 4, hole = i % 5 ? x : NAN;
            out[i] = floorf(x) + 3 * ceilf(x) + 5 * truncf(x) + 7 * rintf(x) + copysignf(sqrtf(fabsf(x)), -x) +
                     fminf(hole, 1) + fmaxf(-1, hole) + (hole < 2 ? hole : 2) + fmaf(x, x, a[i]);
        }
        for (int i = 0; i < n; i++)
            wide[i] = floor(9 * b[i]) + sqrt(b[i]) + fmax(b[i], 0.5) + fma(b[i], b[i], -1) + fabs(b[i] - 0.5);
    }
}

int main(int argc, char **argv)
{
    for (int n = size_argument(argc, argv, 300); n > 0; n -= 1 + n / 16) {
        uint8_t *bytes = random_bytes(n, 256), *out = allocate(n, 1);
        int16_t *shorts = allocate(n, sizeof *shorts);
        fits(n, bytes, random_bytes(n, 256), out, shorts);
        PRINT_ARRAY(out, n);
        PRINT_ARRAY(shorts, n);
        nearly_fits(n, bytes, out);
        PRINT_ARRAY(out, n);

        float *floats = random_floats(n), *results = allocate(n, sizeof *results);
        double *reals = allocate(n, sizeof *reals);
        _Bool *tests = allocate(n, 1);
        uint16_t *words = random_bytes(2 * (size_t)n, 256);
        mixed(n, words, floats, random_bytes(n, 2), reals, (int8_t *)out, tests);
        PRINT_ARRAY(reals, n);
        PRINT_ARRAY(out, n);
        PRINT_ARRAY(tests, n);

        int *dividends = random_ints(n, 1000), *quotients = allocate(n, sizeof *quotients);
        unsigned *rests = allocate(n, sizeof *rests);
        divisions(n, n % 2 ? n + 2 : -n, dividends, random_ints(n, 1000), quotients, rests);
        PRINT_ARRAY(quotients, n);
        PRINT_ARRAY(rests, n);

        functions(n, floats, random_doubles(n), results, reals);
        PRINT_ARRAY(results, n);
        PRINT_ARRAY(reals, n);
    }
    return 0;
}
