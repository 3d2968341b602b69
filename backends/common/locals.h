/* The arrays that a tile declares itself. */
#pragma once

#include "aecute/ir/stmt.h"

typedef struct {
    /* Declares the pointer `variable`; and releases that, with all that was allocated later. */
    Stmt *(*allocate)(Variable *variable, Expr *bytes);
    Stmt *(*release)(Variable *variable);
    const GPtrArray *spared; /* Variable: the arrays that stay as they are; may be NULL */
} Allocator;

/* One that is no constant table. */
bool declares_array(const Stmt *stmt);
/* In place: the tile's own arrays are allocated from the device's memory, and so count against it. */
void allocate_locals(Stmt *tile, const Allocator *allocator);
/* The most bytes that those and its constant tables take at once, from `known` variables (a set) alone. Sets `*more` if
 * that leaves some out. */
Expr *local_bytes(Ir *ir, const Stmt *tile, GHashTable *known, bool *more);
