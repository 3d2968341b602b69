/* Puts barriers between the statements of a team, where one may need to see what another work-item has done. */
#pragma once

#include "aecute/ir/stmt.h"

/* The accesses that work-items may have made since the last barrier. */
typedef struct {
    Ir *ir;
    GPtrArray *uses;
} Pending;

Pending pending_new(Ir *ir);
/* Both ways of a branch meet again. */
void pending_join(Pending *pending, const Pending *other);
/* Appends a barrier to `block` if `stmt` must wait for what is pending. What only the first work-item runs is `alone`.
 */
void await_for(Pending *pending, Stmt *block, const Stmt *stmt, bool alone);
/* The same, and its accesses are pending from then on. */
void note_accesses(Pending *pending, Stmt *block, const Stmt *stmt, bool alone);
void append_barrier(Pending *pending, Stmt *block);
