/* Red-black successive over-relaxation: a stride of two whose start depends on the row. */
#include <aecute.h>

#include "../support.h"

static void relax(int sweeps, int h, int w, float omega, float *u, const float *f)
{
    AE_KERNEL(red_black)
    for (int sweep = 0; sweep < sweeps; sweep++)
        for (int colour = 0; colour < 2; colour++)
            for (int y = 1; y < h - 1; y++)
                for (int x = 1 + (y + colour) % 2; x < w - 1; x += 2) {
                    float *p = u + y * w + x;
                    *p += omega * (0.25f * (p[-w] + p[w] + p[-1] + p[1] - f[y * w + x]) - *p);
                }
}

int main(int argc, char **argv)
{
    size_t h = size_argument(argc, argv, 45) + 2, w = h + 23;
    float *u = random_floats(h * w), *f = random_floats(h * w);
    relax(4, h, w, 1.4f, u, f);
    PRINT_ARRAY(u, h * w);
}
