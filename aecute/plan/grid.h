/* The rows that one stage sees in an array, which another may walk as a single line. */
#pragma once

#include "aecute/plan/plan.h"

typedef struct {
    int rank;
    Expr *pitches[MAX_RANK]; /* in elements; the last is 1. They may load what the stage holds in scalars */
} Grid;

/* False unless the pitches can be said outside the stage. */
bool describe_grid(const Stage *stage, const Array *array, Grid *grid);
