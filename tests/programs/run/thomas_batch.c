/* Many tridiagonal systems by the Thomas algorithm, each with a VLA of its own. */
#include <aecute.h>

#include "../support.h"

static void thomas(int systems, int n, const float *lower, const float *diagonal, const float *upper, float *rhs)
{
    AE_KERNEL(thomas)
    AE_ASSUME(n >= 1)
    for (int s = 0; s < systems; s++) {
        const float *a = lower + s * n, *b = diagonal + s * n, *c = upper + s * n;
        float *d = &rhs[s * n];
        float gamma[n];
        gamma[0] = c[0] / (b[0] + 3);
        d[0] /= b[0] + 3;
        for (int i = 1; i < n; i++) {
            float m = 1.0f / (b[i] + 3 - a[i] * gamma[i - 1]);
            gamma[i] = c[i] * m;
            d[i] = (d[i] - a[i] * d[i - 1]) * m;
        }
        for (int i = n - 1; i-- > 0;)
            d[i] -= gamma[i] * d[i + 1];
    }
}

int main(int argc, char **argv)
{
    size_t systems = size_argument(argc, argv, 70), n = systems / 2 + 1, count = systems * n;
    float *a = random_floats(count), *b = random_floats(count), *c = random_floats(count), *d = random_floats(count);
    thomas(systems, n, a, b, c, d);
    PRINT_ARRAY(d, count);
}
