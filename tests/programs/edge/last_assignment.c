/* Tries scalars and counters that are assigned in every iteration, in some, or in none, and are read afterwards. */
#include <aecute.h>

#include "../support.h"

static void scan(int h, int w, int wanted, const int *a, int *out)
{
    int y = -1, x = -2, k = -3, always = -4, sometimes = -5;
    float twice = -6;
    AE_KERNEL(scan)
    for (y = 0; y < h; y++)
        for (x = y; x < w; x += 3) {
            AE_SPACE(y, x);
            AE_TILE(3, 5);
            always = a[y * w + x] + x;
            out[y * w + x] = always;
            if (a[y * w + x] == wanted) {
                sometimes = y * 1000 + x;
                twice = 0.5f;
                for (k = 0; k < x % 4; k++)
                    out[y * w + x]++;
            }
            if (a[y * w + x] == wanted + 1)
                twice = (float)x;
        }
    printf("%d %d %d %d %d %a\n", y, x, k, always, sometimes, twice);
}

int main(void)
{
    enum { N = 60 * 60 };
    int *a = random_ints(N, 50), *out = random_ints(N, 50);
    scan(23, 59, 7, a, out);
    scan(59, 23, 7, a, out);
    scan(23, 59, 99, a, out);
    scan(5, 0, 7, a, out);
    scan(0, 5, 7, a, out);
    PRINT_ARRAY(out, N);
}
