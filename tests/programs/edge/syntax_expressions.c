/* Tries side effects inside expressions, helpers of every shape, and the rarer types and operators. */
#include <aecute.h>
#include <complex.h>
#include <stdbool.h>

#include "../support.h"

enum { N = 37, ROWS = 12 };
enum colour { RED, GREEN = 5, BLUE };

#define LARGER(a, b)                  \
    __extension__({                   \
        __typeof__(a) a_ = a, b_ = b; \
        a_ > b_ ? a_ : b_;            \
    })
#define HALF(x) _Generic((x), float: half_float, default: half_int)(x)
#define DEBUG 0

static float half_float(float x)
{
    return x / 2;
}

static int half_int(int x)
{
    return x / 2;
}

static int draw(unsigned *state)
{
    *state = *state * 5 + 1;
    return *state & 0xff;
}

static int twice(int (*function)(int), int x)
{
    return function((*function)(x));
}

static int digit(int x)
{
    static const signed char weights[][3] = {{1, -2}, [2] = {4, 5, 6}};
    return "0123\n\\\377"[x % 8] + weights[x % 3][x % 2];
}

static void integers(const int *in, long long out[ROWS][N])
{
    AE_KERNEL(integers)
    for (int i = 0; i < N; i++) {
        int x = in[i], y = 0, list[4] = {0}, *top = list;
        unsigned state = x;
        bool flag = x & 2;
        enum colour colour = x & 1 ? GREEN : BLUE;
        if (DEBUG)
            printf("%d\n", x);
        out[0][i] = (x > 50 && ++y) || (y -= 2, x & 1);
        x & 4 ? (void)(y += 7) : (void)0;
        out[1][i] = y = x > 30 ? y * 2 : draw(&state);
        *top++ = x--;
        *top++ = --x;
        list[y & 2] += list[1]++ > 0;
        out[2][i] = list[0] + 3 * list[1] + 5 * 2 [list] + 7 * (top - list);
        out[3][i] = draw(&state) + draw(&state);
        out[4][i] = LARGER(x++, 40) + HALF(y) + (int)HALF(9.0f);
        flag ^= x & 4;
        out[5][i] = flag + colour + twice(half_int, x) + digit(in[i]);
        unsigned char narrow = (unsigned char)x;
        narrow *= 1.5;
        narrow <<= 3;
        out[6][i] = narrow-- + sizeof list + _Alignof(double);
        out[7][i] = __extension__(in[i] % 3 ?: y++);
        __extension__ unsigned __int128 wide = (unsigned __int128)(in[i] * 0x0123456789abcdefull) * -3ull;
        out[8][i] = (long long)(wide >> 64);
        out[9][i] = __builtin_popcount(state) + __builtin_clzll(state | 1) + __builtin_expect(x > 3, 1);
        out[10][i] = abs(x - 50) + llabs(-7ll * x);
        out[11][i] = narrow + y;
    }
}

static void reals(const double *in, double out[ROWS][N])
{
    const long double third = 1.0L / 3;
    AE_KERNEL(reals)
    for (int i = 0; i < N; i++) {
        double x = in[i] * 40 - 20, whole;
        float odd = i % 4 == 0 ? INFINITY : i % 4 == 1 ? NAN : i % 4 == 2 ? -0.0f : 1e-40f;
        int exponent;
        out[0][i] = (double)((x * third + 0.1L - x / 3) * 1e18L);
        out[1][i] = frexp(i ? x : 0, &exponent);
        out[2][i] = modf(x, &whole);
        out[3][i] = exponent + 100 * whole;
        out[4][i] = !!isnan(odd) + 2 * !!isinf(odd) + 4 * !!signbit(odd) + 8 * !!isfinite(odd) + 16 * !!isnormal(odd);
        out[5][i] = fpclassify(odd) + 8 * isgreater(odd, 0) + 16 * isunordered(x, odd);
        float complex z = (float)x + 2 * I;
        z *= 0.1;
        z = 1 - z * conjf(z) / 3 + z;
        z += I;
        double complex w = x / z;
        out[6][i] = crealf(z);
        out[7][i] = cimagf(z);
        out[8][i] = cabs(w) + (z == w) + !z;
        out[9][i] = ldexp(x, i) + lround(x) + fmod(x, 3);
        out[10][i] = x++ * 0.5f;
        out[11][i] = x;
    }
}

int main(void)
{
    long long(*whole)[N] = allocate(ROWS, sizeof *whole);
    double(*real)[N] = allocate(ROWS, sizeof *real);
    integers(random_ints(N, 100), whole);
    reals(random_doubles(N), real);
    for (int row = 0; row < ROWS; row++) {
        print_hash("integers", whole[row], sizeof whole[row]);
        print_hash("reals", real[row], sizeof real[row]);
    }
    return 0;
}
