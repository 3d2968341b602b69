/* A D2Q9 lattice Boltzmann step: constant tables, a local array, obstacles and a periodic pull. */
#include <aecute.h>

#include "../support.h"

static const int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const float weight[9] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

static inline int wrap(int i, int n)
{
    return i < 0 ? i + n : i >= n ? i - n : i;
}

static void step(int h, int w, const uint8_t solid[h][w], const float from[9][h][w], float to[9][h][w])
{
    AE_KERNEL(lattice_boltzmann)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            float f[9], density = 0, ux = 0, uy = 0;
            for (int q = 0; q < 9; q++) {
                f[q] = from[q][wrap(y - cy[q], h)][wrap(x - cx[q], w)];
                density += f[q];
                ux += cx[q] * f[q];
                uy += cy[q] * f[q];
            }
            if (solid[y][x] == 0) {
                for (int q = 0; q < 9; q++)
                    to[q][y][x] = f[opposite[q]];
                continue;
            }
            ux /= density;
            uy /= density;
            for (int q = 0; q < 9; q++) {
                float cu = 3 * (cx[q] * ux + cy[q] * uy);
                float settled = weight[q] * density * (1 + cu + 0.5f * cu * cu - 1.5f * (ux * ux + uy * uy));
                to[q][y][x] = f[q] + 1.2f * (settled - f[q]);
            }
        }
}

int main(int argc, char **argv)
{
    size_t h = size_argument(argc, argv, 23), w = h + 18;
    void *solid = random_bytes(h * w, 10), *from = random_floats(9 * h * w);
    float *to = random_floats(9 * h * w);
    step(h, w, solid, from, (void *)to);
    PRINT_ARRAY(to, 9 * h * w);
}
