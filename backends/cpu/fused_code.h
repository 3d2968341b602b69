/* Fits the vector code of a fused stage to where its data lies: the tile's arrays in the cache, the user's beyond it.
 */
#pragma once

#include "aecute/plan/plan.h"

/* In place. */
void fit_fused_code(Ir *ir, const Stage *stage, Stmt *code);
