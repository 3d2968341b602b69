/* Tries long double and __int128 on operands of every size, with ties, subnormals, infinities and NaNs. */
#include <aecute.h>
#include <float.h>
#include <math.h>

#include "../support.h"

__extension__ typedef __int128 wide;
__extension__ typedef unsigned __int128 unsigned_wide;

enum { N = 3000, RESULTS = 6 };

static unsigned_wide random_bits(void)
{
    unsigned_wide bits = 0;
    for (int i = 0; i < 8; i++)
        bits = bits << 16 | (next_random() >> 5 & 0xffff);
    bits >>= next_random() % 128;
    return bits << next_random() % 3 * 30;
}

static long double random_real(void)
{
    static const long double specials[] = {0,        1,        INFINITY,      NAN,
                                           LDBL_MAX, LDBL_MIN, LDBL_TRUE_MIN, 1 - LDBL_EPSILON / 2};
    static const int scales[] = {-64, -64, -64, -128, -200, -1130, -16440, 16290};
    long double bits = (long double)random_bits();
    long double size =
        next_random() % 7 ? ldexpl(bits, scales[next_random() / 7 % 8]) : specials[next_random() / 7 % 8];
    return next_random() % 3 ? size : -size;
}

static void reals(int n, const long double *a, long double out[N][RESULTS])
{
    AE_KERNEL(reals)
    for (int i = 1; i < n; i++) {
        long double x = a[i], y = a[i - 1];
        long double results[RESULTS] = {x + y,
                                        x - y,
                                        x * y,
                                        x / y,
                                        (double)x + (long double)(float)y,
                                        (x < y) + 2 * (x >= -y) + 4 * (x != y) + 8 * !x +
                                            (x > -1e18L && x < 1e18L ? (long)x : i)};
        for (int r = 0; r < RESULTS; r++)
            out[i][r] = results[r] == results[r] ? results[r] : 7;
    }
}

static wide integers(int n, const unsigned_wide *a, unsigned_wide out[N][RESULTS])
{
    unsigned_wide total = 0;
    AE_KERNEL(integers)
    for (int i = 1; i < n; i++) {
        unsigned_wide x = a[i], y = a[i - 1] | 2;
        wide p = (wide)(i % 2 ? x : -x), q = (wide)(i % 3 ? y >> 1 : ~y | (unsigned_wide)1 << 127);
        out[i][0] = (x * y - x) ^ (x / y);
        out[i][1] = x % y + (x << i % 128) + (x >> i % 127);
        out[i][2] = q == -1 ? 0 : (unsigned_wide)(p / q) + (unsigned_wide)(p % q);
        out[i][3] = (unsigned_wide)(p >> i % 128) & (y | -i);
        out[i][4] = (p < q) + 2 * (x <= y) + 4 * !x + (unsigned)p;
        out[i][5] = (unsigned_wide)(wide)((double)p / 4) + (unsigned_wide)((float)(x >> 1) / 3);
        total += x;
    }
    return (wide)total;
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 100) * (N / 100);
    static long double real[N], real_results[N][RESULTS];
    static unsigned_wide whole[N], whole_results[N][RESULTS];
    for (int i = 0; i < N; i++) {
        real[i] = random_real();
        whole[i] = random_bits();
    }
    reals(n, real, real_results);
    wide total = integers(n, whole, whole_results);
    for (int r = 0; r < RESULTS; r++) {
        static unsigned_wide column[N];
        static char texts[N][32];
        for (int i = 0; i < N; i++) {
            column[i] = whole_results[i][r];
            snprintf(texts[i], sizeof texts[i], "%La", real_results[i][r]);
        }
        print_hash("integers", column, sizeof column);
        print_hash("reals", texts, sizeof texts);
    }
    print_hash("total", &total, sizeof total);
}
