/* Runs integer code in 16-bit lanes, which are twice as many, where the ranges of its values allow. */
#pragma once

#include "backends/common/vector.h"

/* Rewrites vector code in place so that no lane is wider than 16 bits, or leaves it alone. */
void narrow_lanes(Ir *ir, Stmt *code);
