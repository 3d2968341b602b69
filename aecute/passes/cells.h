/* Holds in scalars the places in memory that a stage uses at one fixed address: members, globals, `*sum`. */
#pragma once

#include "aecute/ir/stmt.h"

typedef struct {
    Expr *access; /* in terms of what lies outside the block, and of earlier cells */
    Variable *scalar;
    Expr *used; /* false if the block does not touch it */
    bool written;
} Cell;

/* Appends the loads to `before` and the stores to `after`, and returns the Cells. A place is loaded only if it is
 * certain to exist, or else with a test that it does; and stored only if the block would have stored to it. */
GPtrArray *hoist_cells(Ir *ir, Stmt *block, Stmt *before, Stmt *after);
