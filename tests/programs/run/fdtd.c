/* Maxwell's equations on Yee's staggered grid, with the fields and their sizes in a struct. */
#include <aecute.h>

#include "../support.h"

struct grid {
    int nx, ny;
    float *ex, *ey, *hz;
};

#define AT(field, i, j) g->field[(i) * g->ny + (j)]

static void advance(struct grid *g, int steps, const float *source)
{
    AE_KERNEL(fdtd)
    for (int t = 0; t < steps; t++) {
        for (int j = 0; j < g->ny; j++)
            AT(ey, 0, j) = source[t];
        for (int i = 1; i < g->nx; i++)
            for (int j = 0; j < g->ny; j++)
                AT(ey, i, j) -= 0.5f * (AT(hz, i, j) - AT(hz, i - 1, j));
        for (int i = 0; i < g->nx; i++)
            for (int j = 1; j < g->ny; j++)
                AT(ex, i, j) -= 0.5f * (AT(hz, i, j) - AT(hz, i, j - 1));
        for (int i = 0; i < g->nx - 1; i++)
            for (int j = 0; j < g->ny - 1; j++)
                AT(hz, i, j) -= 0.7f * (AT(ex, i, j + 1) - AT(ex, i, j) + AT(ey, i + 1, j) - AT(ey, i, j));
    }
}

int main(int argc, char **argv)
{
    struct grid g = {.nx = size_argument(argc, argv, 43)};
    g.ny = g.nx + 24;
    size_t cells = (size_t)g.nx * g.ny;
    g.ex = random_floats(cells);
    g.ey = random_floats(cells);
    g.hz = random_floats(cells);
    advance(&g, 6, random_floats(6));
    PRINT_ARRAY(g.ex, cells);
    PRINT_ARRAY(g.ey, cells);
    PRINT_ARRAY(g.hz, cells);
}
