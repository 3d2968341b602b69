/* The arrays that the generator gives a tile, which are too large for a thread's stack. */
#pragma once

#include "aecute/plan/plan.h"

/* As AeWorkspace. */
typedef enum { WORKSPACE_FUSED, WORKSPACE_PACKED, WORKSPACE_BATCH, WORKSPACE_SPREAD } Workspace;

/* A MemorySource for batch.h. */
Expr *batch_workspace(Expr *bytes, Expr **allowed);

/* In place: the arrays that `block` itself declares lie in the thread's workspace, and count as distinct. */
void move_to_workspace(Ir *ir, Stmt *block, Workspace workspace);
/* The same for the arrays that vector code has spread over its lanes. */
void move_spread_arrays(Ir *ir, Stmt *code);
/* Lowers the `largest` extents of a fused stage's tiles so that their arrays stay in the cache. */
void fit_fused_tile(Ir *ir, const Stage *stage, int *largest);
