/* A run-time check of AE_SHAPE rides in the subscript of a row that is walked backwards. The read must still be placed
 * in the same row as the write, or the rows seem to overlap. */
#include <aecute.h>

#include "../support.h"

static void grow(int h, int w, int steps, float *a)
{
    AE_KERNEL(grow)
    AE_SHAPE(a, h * w)
    for (int y = 1; y < h - 1; y++)
        for (int x = w - 2; x >= 1; x--) {
            float sum = 1;
            for (int step = 0; step < steps; step++) {
                if (sum > 3)
                    break;
                sum += a[y * w + x];
            }
            a[y * w + x] = sum;
        }
}

int main(void)
{
    enum { H = 9, W = 21 };
    float *a = random_floats(H * W);
    grow(H, W, 5, a);
    PRINT_ARRAY(a, H * W);
}
