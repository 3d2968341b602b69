/* Launches are queued, so that the SPEs go from one to the next with no round trip through the PPE. This finds where
 * the PPE must wait for them: before it touches memory that they may use, and before such memory goes away. */
#pragma once

#include "aecute/plan/plan.h"

/* Adds the calls that wait to the plan's control, and to the PPE's part of each stage. */
void insert_settling(Ir *ir, const Plan *plan);
/* A copy of a stage's original without that call. */
Stmt *unsettled_original(Ir *ir, const Stage *stage);
