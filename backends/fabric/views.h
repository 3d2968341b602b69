/* Rewrites a tile's code to use the PE's own memory. */
#pragma once

#include "aecute/plan/regions.h"

/* The variables that stand for the fields of a region's AeView. */
typedef struct {
    Variable *data, *stored, *origin, *pitch[MAX_RANK];
} View;

/* One for each region. */
View *views_new(Ir *ir, const GPtrArray *regions);
/* Whether the tile marks the elements that it stores, for the host to write back those alone. */
bool region_is_marked(const Region *region);
/* In place: every access to a region becomes one to its view. */
void use_views(Ir *ir, Stmt *tile, const GPtrArray *regions, const View *views);

/* In place: the tile's own arrays are allocated from the PE's memory, and so count against it. */
void allocate_locals(Stmt *tile);
/* The most bytes that those and its constant tables take at once, from `known` variables (a set) alone. Sets `*more` if
 * that leaves some out. */
Expr *local_bytes(Ir *ir, const Stmt *tile, GHashTable *known, bool *more);
