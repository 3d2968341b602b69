/* A loop that runs in order may hold a long sum that needs little or nothing from the iterations just before, as in a
 * triangular solve. Those sums are started together, a few iterations at a time, in a loop that is parallel. */
#pragma once

#include "aecute/plan/plan.h"

/* In place, on a tile of a stage of rank 0. Returns whether there were any. */
bool start_sums_early(const Stage *stage, Stmt *tile);
