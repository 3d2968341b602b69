/* What one tile of a stage takes in and gives out, in the user's terms. */
#pragma once

#include "aecute/plan/plan.h"

typedef enum { MOVES_IN, MOVES_OUT, MOVES_BOTH } Direction;

/* Lines such as "in[y_first - 1 .. y_last + 1][0 .. w - 1]: halo along y", for the stage_regions of a stage. */
GPtrArray *describe_movement(Ir *ir, const Stage *stage, const GPtrArray *regions, Direction direction);
/* The stage's loop for an axis, or its outermost one, as the user wrote it. */
const Stmt *written_loop(const Stage *stage, int axis);
/* Whether the variable holds a place in memory, after which it is named. */
bool is_cell(const Stage *stage, const Variable *variable);
