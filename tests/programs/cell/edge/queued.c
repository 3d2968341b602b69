/* Time loops whose control does, and does not, use memory that their stages use. */
#include <aecute.h>

#include "../../support.h"

enum { N = 5003 };

static void unwatched(int steps, const float *rates, float *now, float *next)
{
    AE_KERNEL(unwatched)
    for (int t = 0; t < steps; t++) {
        float rate = rates[t];
        for (int i = 1; i < N - 1; i++)
            next[i] = now[i] + rate * (now[i - 1] - 2 * now[i] + now[i + 1]);
        float *swap = now;
        now = next;
        next = swap;
    }
}

/* The caller's `probe` points into `a`. */
static float watched(const float *probe, float *a)
{
    float scale = 1;
    AE_KERNEL(watched)
    for (int t = 0; t < 10; t++) {
        for (int i = 0; i < N; i++)
            a[i] = a[i] * scale + 1;
        scale = 1 / (1 + *probe);
    }
    return scale;
}

static void refilled(float *source, float *sums)
{
    AE_KERNEL(refilled)
    for (int t = 0; t < 10; t++) {
        source[7 * t] = (float)t;
        for (int i = 0; i < N; i++)
            sums[i] = sums[i] / 2 + source[i];
    }
}

static void own_buffer(int n, float *a)
{
    AE_KERNEL(own_buffer)
    for (int t = 0; t < 10; t++) {
        float copy[n - t];
        for (int i = 0; i < n - t; i++)
            copy[i] = a[i] * 0.75f;
        for (int i = 0; i < n - t; i++)
            a[i] += copy[n - t - 1 - i];
    }
}

int main(void)
{
    float *a = random_floats(N), *b = random_floats(N), *rates = random_floats(200);
    for (int t = 0; t < 200; t++)
        rates[t] /= 4;
    unwatched(200, rates, a, b);
    PRINT_ARRAY(a, N);
    printf("%a\n", watched(a + N / 2, a));
    refilled(a, b);
    own_buffer(N, b);
    PRINT_ARRAY(a, N);
    PRINT_ARRAY(b, N);
}
