/* A scratch array may share the rows of one allocation with an array that is needed. */
#include <aecute.h>

#include "../support.h"

enum { SIDE = 41, PITCH = 2 * SIDE, STEPS = 3 };

static void smooth_rows(float *u, float *spare)
{
    AE_KERNEL(smooth_rows)
    AE_SCRATCH(spare)
    for (int t = 0; t < STEPS; t++) {
        for (int y = 0; y < SIDE; y++)
            for (int x = 1; x < SIDE - 1; x++)
                spare[y * PITCH + x] = u[y * PITCH + x - 1] + u[y * PITCH + x + 1];
        for (int y = 0; y < SIDE; y++)
            for (int x = 1; x < SIDE - 1; x++)
                u[y * PITCH + x] = 0.5f * spare[y * PITCH + x];
    }
}

int main(void)
{
    float *rows = random_floats(SIDE * PITCH);
    smooth_rows(rows, rows + SIDE);
    for (int y = 0; y < SIDE; y++)
        print_hash("row", rows + y * PITCH, SIDE * sizeof *rows);
}
