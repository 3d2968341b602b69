/* Streams. A region that is too large to hold, or whose place only the running tile knows, can still pass through a
 * local memory if each loop says on entry which part of it the loop will use. Successive windows usually overlap or
 * touch, so a back end can slide one buffer along and fetch ahead, whatever decides the rate. It names no target. */
#pragma once

#include "aecute/plan/regions.h"

/* What some turns of one loop use of one region. */
typedef struct {
    const Region *region;
    bool read, written;
    int accesses; /* in the loop's text */
    /* False if the loop itself reads or computes what decides an index, as a gather does. */
    bool is_bounded;
    /* Inclusive, from values that hold just before those turns, and from loads. Guarded
     * accesses count as made, so clip them to the array's box; the elements need not exist. */
    Expr *first[MAX_RANK], *last[MAX_RANK];
} Window;

/* Window, for each region that a canonical loop of a tile uses while its counter runs from `first` up to `end`. That
 * range must not be empty. Loads in the bounds that the loop may never make are added to `guesses`, and are accesses to
 * regions. Where such an element does not exist, any value will do. */
GPtrArray *loop_windows(Ir *ir, const GPtrArray *regions, const Stmt *loop, Expr *first, Expr *end, GPtrArray *guesses);
/* Makes `window` cover `other`, whose region has the same rank. */
void window_extend(Window *window, const Window *other);
