/* The arrays that a tile declares itself. */
#pragma once

#include "aecute/ir/stmt.h"

/* In place: the tile's own arrays are allocated from the PE's memory, and so count against it. */
void allocate_locals(Stmt *tile);
/* The most bytes that those and its constant tables take at once, from `known` variables (a set) alone. Sets `*more` if
 * that leaves some out. */
Expr *local_bytes(Ir *ir, const Stmt *tile, GHashTable *known, bool *more);
