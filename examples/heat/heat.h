/* Heat diffusing through a plate. */
#ifndef HEAT_H
#define HEAT_H

typedef struct {
    float *temperatures; /* whichever of the two grids is the newest */
    int steps;
    float change; /* the greatest of the last step */
} Outcome;

/* Steps until no point changes by more than `tolerance`, or `most_steps` are done. All three arrays have `side` rows
 * and columns. The border of the two grids is held as it is, and must be the same in both. `heating` is added at each
 * step. */
Outcome diffuse(int side, float *grid, float *spare, const float *heating, float tolerance, int most_steps);

#endif
