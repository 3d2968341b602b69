/* The kernel: ordinary loops, annotated. This is the only file of the example that goes through the generator. */
#include "heat.h"

#include <aecute.h>
#include <math.h>

Outcome diffuse(int side, float *grid, float *spare, const float *heating, float tolerance, int most_steps)
{
    float change = INFINITY;
    int steps = 0;
    AE_KERNEL(heat)
    while (change > tolerance && steps < most_steps) {
        change = 0;
        for (int y = 1; y < side - 1; y++)
            for (int x = 1; x < side - 1; x++) {
                AE_SPACE(y, x);
                int at = y * side + x;
                spare[at] =
                    0.2f * (grid[at] + grid[at - side] + grid[at - 1] + grid[at + 1] + grid[at + side]) + heating[at];
                change = fmaxf(change, fabsf(spare[at] - grid[at]));
            }
        float *old = grid;
        grid = spare;
        spare = old;
        steps++;
    }
    return (Outcome){grid, steps, change};
}
