/* A region's check that holds a shape's, and says nothing more once that one has been taken out. */
#include <aecute.h>

#include "../support.h"

typedef struct {
    int pitch;
    float *data;
} Image;

static void fill_and_swap(int steps, int h, int w, int size, Image *a, Image *b)
{
    AE_KERNEL(fill_and_swap)
    AE_SHAPE(b->data, size)
    {
        for (int t = 0; t < steps; t++)
            for (int y = 0; y < h; y++)
                for (int x = 0; x < w; x++) {
                    AE_SPACE(y, x);
                    AE_WRITES(b->data[y * b->pitch + x]);
                    b->data[y * b->pitch + x] = 1;
                }
        for (int t = 0; t < steps; t++) {
            Image *old = a;
            a = b;
            b = old;
        }
    }
}

int main(void)
{
    enum { H = 5, PITCH = 40, SIZE = H * PITCH };
    Image a = {PITCH, random_floats(SIZE)}, b = {PITCH, random_floats(SIZE)};
    fill_and_swap(2, H, PITCH - 3, SIZE, &a, &b);
    PRINT_ARRAY(b.data, SIZE);
}
