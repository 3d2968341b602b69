/* A stage as its source has it, for a target that can reach memory by address and so needs no plan. */
#pragma once

#include "aecute/plan/plan.h"

/* A stage of one tile, with no arrays and no guards. `tile` is a copy of the stage's original, and is taken over. */
Stage *single_tile(Ir *ir, const Stage *stage, Stmt *tile);
