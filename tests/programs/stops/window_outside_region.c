/* The window runs one element past its region, in a loop whose checks are made ahead of its vectors. */
/* stops: iteration r = 1 reads x[90], which the AE_READS on line 14 does not cover */
#include <aecute.h>

#include "../support.h"

enum { W = 40, STEPS = 12 };

static void slide(int count, const int *start, const int *moves, const float *x, float (*out)[STEPS][W])
{
    AE_KERNEL(slide)
    for (int r = 0; r < count; r++) {
        AE_SPACE(r);
        AE_READS(x[AE_SPAN(start[r], start[r] + 49)]);
        for (int step = 0, top = start[r]; step < STEPS; step++) {
            top += moves[r * STEPS + step];
            for (int j = 0; j < W; j++)
                out[r][step][j] = 2 * x[top + j];
        }
    }
}

int main(void)
{
    int moves[2 * STEPS] = {0};
    for (int step = 1; step < STEPS; step++)
        moves[STEPS + step] = 1;
    float(*out)[STEPS][W] = allocate(2, sizeof *out);
    slide(2, (const int[]){0, 40}, moves, random_floats(200), out);
    PRINT_ARRAY(out, 2);
}
