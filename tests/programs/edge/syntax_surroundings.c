/* Tries how a kernel is joined to the C around it: macros at its ends, hidden names, and names that only it uses. */
#include <aecute.h>
#include <stdio.h>
#include <tgmath.h>

#define SET(target, value) target = value
#define SET_AND_END(target, value) target = value;
#define NAMED(name) \
    AE_KERNEL(name) \
    AE_ASSUME(n >= 0)

enum { N = 19 };

static const int offsets[] = {3, 1, 4};
static int late(int i);

static int offset(int i)
{
    return offsets[i % 3];
}

/* A kernel of its own, and part of the one that calls it. */
static void scale(int n, float *a)
{
    AE_KERNEL(scale)
    for (int i = 0; i < n; i++) {
        AE_INDEPENDENT();
        a[i] = sqrt(a[i]) * 2;
    }
}

static void ends(int n, int unused_but_for_the_shape, float *a)
{
    typedef float Real;
    const float third = 1.0f / 3;
    int offsets = n % 3;
    const int half = n / 2, rest = n - half;

    if (n > 1)
        AE_KERNEL(argument)
    for (int i = 0; i < n; i++)
        SET(a[i], (Real)(offset(i) + offsets)) /* ; */;
    else a[0] = 1;
    NAMED(body) for (int i = 0; i < half; i++) SET_AND_END(a[rest + i], a[i] * third) AE_KERNEL(directives)
    AE_SHAPE(a, unused_but_for_the_shape)
    for (int i = 0; i < n; i++)
#ifdef NOT_DEFINED
        a[i] = 0;
#else
        a[i] += (float)late(i);
#endif
    AE_KERNEL(call)
    scale(n, a);
}

static short primes[] = {2, 3, 5, 7};

static int late(int i)
{
    return primes[i & 3];
}

int main(void)
{
    float a[N];
    ends(N, N, a);
    scale(N, a);
    for (int i = 0; i < N; i++)
        printf("%a\n", a[i]);
    return 0;
}
