/* A Julia set coloured through a palette of structs, with a loop whose length each pixel decides. */
#include <aecute.h>

#include "../support.h"

typedef struct {
    uint8_t r, g, b;
} Colour;

static const Colour palette[4] = {{0, 7, 100}, {32, 107, 203}, {237, 255, 255}, {255, 170, 0}};

static void julia(short h, short w, double cr, double ci, Colour *picture)
{
    AE_KERNEL(julia)
    for (short y = 0; y < h; y++)
        for (short x = 0; x < w; x++) {
            double re = 3.0 * x / w - 1.5, im = 2.0 * y / h - 1.0;
            int n = 0;
            while (1) {
                double next = re * re - im * im + cr;
                im = 2 * re * im + ci;
                re = next;
                if (++n == 60 || re * re + im * im > 4)
                    break;
            }
            picture[y * w + x] = n == 60 ? (Colour){0} : palette[n % 4];
        }
}

int main(int argc, char **argv)
{
    short h = (short)size_argument(argc, argv, 41), w = (short)(h + h / 2);
    Colour *picture = allocate((size_t)h * w, sizeof *picture);
    julia(h, w, -0.8, 0.156, picture);
    PRINT_ARRAY(picture, (size_t)h * w);
}
