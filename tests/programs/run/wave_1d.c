/* The wave equation on a string by leapfrog, with three time levels that rotate. */
#include <aecute.h>

#include "../support.h"

static float *vibrate(int n, int steps, float courant, float *old, float *now, float *new)
{
    AE_KERNEL(wave)
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i <= n; i++)
            new[i] = 2 * now[i] - old[i] + courant *(now[i + 1] - 2 * now[i] + now[i - 1]);
        new[0] = 0;
        new[n + 1] = new[n];
        float *spare = old;
        old = now;
        now = new;
        new = spare;
    }
    return now;
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 517);
    float *a = random_floats(n + 2), *b = random_floats(n + 2), *c = random_floats(n + 2);
    float *last = vibrate(n, 20, 0.8f, a, b, c);
    PRINT_ARRAY(last, n + 2);
    PRINT_ARRAY(a, n + 2);
}
