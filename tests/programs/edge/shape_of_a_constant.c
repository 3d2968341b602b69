/* The check of a fixed subscript against AE_SHAPE says nothing about the array's other subscripts. */
#include <aecute.h>

#include "../support.h"

static float pick(int n, int width, int height, float *a, const float *b)
{
    float last = 1;
    AE_KERNEL(pick)
    AE_ASSUME(width >= 4 && height >= n + 4)
    AE_SHAPE(a, height * width)
    AE_SHAPE(b, height * width)
    for (int i = 0; i < n; i += 3) {
        last = b[i * width] + b[i * width + 2];
        a[(i > 1 ? i - 1 : 0) * width + ((int)(8 * last) & 3)] += b[3 * width + 1] > a[1] ? b[3 * width + 1] : a[1];
    }
    return last;
}

int main(void)
{
    for (int n = 1; n < 12; n += 5) {
        int width = 9, height = n + 4;
        float *a = random_floats((size_t)width * height);
        printf("%a\n", pick(n, width, height, a, random_floats((size_t)width * height)));
        PRINT_ARRAY(a, width * height);
    }
}
