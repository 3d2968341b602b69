/* Areas of a mesh's triangles, gathered from their corners, and the lumped mass of each node. */
#include <aecute.h>

#include "../support.h"

static void assemble(int triangles, int (*corner)[3], double (*xy)[2], double *area, double *mass)
{
    AE_KERNEL(finite_elements)
    for (int t = 0; t < triangles; t++) {
        const double *a = xy[corner[t][0]], *b = xy[corner[t][1]], *c = xy[corner[t][2]];
        area[t] = fabs((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])) / 2;
        for (int k = 0; k < 3; k++)
            mass[corner[t][k]] += area[t] / 3;
    }
}

int main(int argc, char **argv)
{
    size_t nodes = size_argument(argc, argv, 149), triangles = 2 * nodes;
    void *corner = random_ints(3 * triangles, nodes), *xy = random_doubles(2 * nodes);
    double *area = allocate(triangles, sizeof *area), *mass = allocate(nodes, sizeof *mass);
    assemble(triangles, corner, xy, area, mass);
    PRINT_ARRAY(area, triangles);
    PRINT_ARRAY(mass, nodes);
}
