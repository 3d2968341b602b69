/* Runs integer code in lanes of 8 or 16 bits, which are more, where the ranges of its values allow. */
#pragma once

#include "backends/common/vector_unit.h"

/* Rewrites vector code in place so that no lane is wider than `bytes`, 1 or 2, or leaves it alone and returns false. */
bool narrow_lanes(Ir *ir, const VectorUnit *unit, int bytes, Stmt *code);
