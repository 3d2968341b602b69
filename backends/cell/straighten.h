/* Fits vector code to an SPU, which has many registers, pays dearly for a branch, and computes addresses in the same
 * pipeline as results. Both steps work in place. */
#pragma once

#include "aecute/ir/stmt.h"

/* Unrolls the short loops within blocks of vectors, and parallel ones too short to repay vectors of their own. */
void unroll_short_loops(Ir *ir, Stmt *code);
/* Names each index, and each splat of an element, that a block computes more than once. */
void share_repeated_values(Ir *ir, Stmt *code);
