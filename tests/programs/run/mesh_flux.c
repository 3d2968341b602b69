/* A finite-volume step on an unstructured mesh: fluxes gathered along the edges, then scattered to the cells. */
#include <aecute.h>

#include "../support.h"

typedef struct {
    int left, right;
} Edge;

static void step(int cells, int edges, const Edge *edge, const double *speed, double *flux, double *u)
{
    if (cells == 0)
        return;

    AE_KERNEL(mesh_flux)
    AE_SHAPE(u, cells)
    AE_SCRATCH(flux)
    for (int t = 0; t < 3; t++) {
        for (int e = 0; e < edges; e++) {
            double v = speed[e] - 0.5;
            flux[e] = v * u[v > 0 ? edge[e].left : edge[e].right];
        }
        for (int e = 0; e < edges; e++) {
            u[edge[e].left] -= 0.1 * flux[e];
            u[edge[e].right] += 0.1 * flux[e];
        }
    }
}

int main(int argc, char **argv)
{
    size_t cells = size_argument(argc, argv, 233), edges = 3 * cells;
    Edge *edge = random_ints(2 * edges, cells);
    double *speed = random_doubles(edges), *flux = random_doubles(edges), *u = random_doubles(cells);
    step(cells, edges, edge, speed, flux, u);
    PRINT_ARRAY(u, cells);
}
