/* A loop over taps reads each element many times. If that takes a gather or a conversion, as in[clamp(y + u)][clamp(x +
 * v)] does, it is done once, into a window that the taps then read as a plain operand. */
#pragma once

#include "backends/fabric/nests.h"

typedef struct {
    Stmt *before;     /* allocates and fills the windows; it must stand in the same scope as the nest, ahead of it */
    GPtrArray *fills; /* Nest: the loops within that, over the same counters as the nest's */
    GPtrArray *sizes; /* Window, one for each of those */
} Windows;

typedef struct {
    Variable *data;
    bool gathers;     /* else it only converts */
    Expr *margins[2]; /* by how many rows and columns it is larger than the block of lanes, from the stage's inputs */
} Window;

/* Rewrites the body of `nest`, which lies in `tile`, to read the windows. */
Windows open_windows(Ir *ir, const Stmt *tile, const Nest *nest);
/* A copy of a fill's body, in the form that simplify_for_interior understands. */
Stmt *fill_for_interior(Ir *ir, const Nest *fill);
