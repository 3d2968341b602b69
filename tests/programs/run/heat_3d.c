/* The heat equation on a cube, with the two time levels chosen by parity. */
#include <aecute.h>

#include "../support.h"

static void heat(int steps, int n, double u[2][n][n][n])
{
    AE_KERNEL(heat_3d)
    for (int t = 0; t < steps; t++)
        for (int z = 1; z < n - 1; z++)
            for (int y = 1; y < n - 1; y++)
                for (int x = 1; x < n - 1; x++)
                    u[(t + 1) % 2][z][y][x] =
                        0.25 * u[t % 2][z][y][x] +
                        0.125 * (u[t % 2][z - 1][y][x] + u[t % 2][z + 1][y][x] + u[t % 2][z][y - 1][x] +
                                 u[t % 2][z][y + 1][x] + u[t % 2][z][y][x - 1] + u[t % 2][z][y][x + 1]);
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 19) + 2;
    double *u = random_doubles(2 * n * n * n);
    heat(5, n, (void *)u);
    PRINT_ARRAY(u, 2 * n * n * n);
}
