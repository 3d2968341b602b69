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
/* On the host: a load of an integer or a pointer that gives 0 where it would fault. It costs a system call. */
Expr *peeked(const Expr *access);
