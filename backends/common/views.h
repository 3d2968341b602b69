/* Rewrites a tile's code to use a device's own memory, where each region is a dense array. */
#pragma once

#include "aecute/plan/regions.h"

/* Element (i0, i1, ...) of the array is data[origin + the sum of i[d] * pitch[d]]. The last pitch is 1, and NULL here.
 * `stored` has a mark for each element. The back end declares those that the code uses. */
typedef struct {
    Variable *data, *stored, *origin, *pitch[MAX_RANK];
} View;

Variable *variable_pointer(Ir *ir, const Type *element, const char *name);
/* One for each region. */
View *views_new(Ir *ir, const GPtrArray *regions);
/* Whether the tile marks the elements that it stores, for the host to write back those alone. */
bool region_is_marked(const Region *region);
/* In place: every access to a region becomes one to its view. */
void use_views(Ir *ir, Stmt *tile, const GPtrArray *regions, const View *views);
