/* A time loop may store to single points of its grid, or record some: sources, corners, receivers. On the host each
 * would have to wait for the whole queue, so a stage of one iteration stands in for it while launches are pending. */
#pragma once

#include "aecute/plan/plan.h"

/* Adds such optional stages to the plan and to one of its control loops, and returns them. */
GPtrArray *stand_in_for_points(Ir *ir, Plan *plan, Stmt *loop);
