/* Fits vector code to an SPU, which has many registers, pays dearly for a branch, and computes addresses in the same
 * pipeline as results. These work in place. */
#pragma once

#include "aecute/ir/stmt.h"

/* Unrolls the short loops within blocks of vectors, and parallel ones too short to repay vectors of their own. */
void unroll_short_loops(Ir *ir, Stmt *code);
/* The last steps: that, naming what is computed more than once, and the charges. Returns the code as a block. */
Stmt *finished_for_spu(Ir *ir, Stmt *code);
