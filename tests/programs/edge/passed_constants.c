/* Arguments that every call passes alike, and some that only seem so. */
#include <aecute.h>

#include "../support.h"

#define WINDOWS(name)                            \
    AE_KERNEL(name)                              \
    for (int i = 0; i < n; i++)                  \
        for (int tap = 1; tap < taps - 1; tap++) \
            out[i] += in[i + tap];

static void always_two(int n, int taps, const float *in, float *out)
{
    WINDOWS(always_two)
}

static void always_five(int n, int taps, const float *in, float *out)
{
    WINDOWS(always_five)
}

static void hand_on(int n, short taps, const float *in, float *out)
{
    always_five(n, taps, in, out);
}

static void two_values(int n, int taps, const float *in, float *out)
{
    WINDOWS(two_values)
}

static void through_pointer(int n, int taps, const float *in, float *out)
{
    WINDOWS(through_pointer)
}

static void narrowed(int n, int taps, const float *in, float *out)
{
    WINDOWS(narrowed)
}

static void changed_first(int n, int taps, const float *in, float *out)
{
    taps += 3;
    WINDOWS(changed_first)
}

static void as_flag(int n, _Bool taps, const float *in, float *out)
{
    WINDOWS(as_flag)
}

static void no_turns(int n, float *a)
{
    AE_KERNEL(no_turns)
    for (int t = 0; t < n; t++)
        for (int i = 1; i < n - 1; i++)
            a[i] += a[i - 1];
}

static void diagonal(int n, float *a)
{
    AE_KERNEL(diagonal)
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++)
            for (int j = k + 1; j < n; j++)
                a[i * n + j] -= a[i * n + k] * a[k * n + j] * a[k * n + k];
}

static void both_diagonals(int n, float *a)
{
    AE_KERNEL(both_diagonals)
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++)
            for (int j = 0; j < n; j++)
                a[i * n + j] += a[k * (n + 1)] * a[k * n + n - 1 - k];
}

static void slanted(int w, int by, float *a)
{
    AE_KERNEL(slanted)
    for (int y = by; y < w; y++)
        for (int x = 0; x < w - by; x++)
            a[y * w + x] += a[(y - by) * w + x + by];
}

int main(void)
{
    int n = 100, five = 5, wide = 262;
    float *in = random_floats(n + 20), *out = random_floats(n);
    void (*indirect)(int, int, const float *, float *) = through_pointer;
    always_two(n, 2, in, out);
    always_five(n, 5, in, out);
    hand_on(n, five, in, out);
    two_values(n, 4, in, out);
    two_values(n, 6, in, out);
    through_pointer(n, 4, in, out);
    indirect(n, 7, in, out);
    narrowed(n, (unsigned char)wide, in, out);
    changed_first(n, 4, in, out);
    as_flag(n, five, in, out);
    no_turns(2, out);
    PRINT_ARRAY(out, n);
    diagonal(10, in);
    both_diagonals(9, in);
    for (int by = 1; by < 4; by++)
        slanted(10, by, in);
    PRINT_ARRAY(in, n);
}
