/* Puts barriers between the statements of a group, where one may need to see what another work-item has done. */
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

/* In place: ends with a barrier each branch that holds one, and each block that a jump may leave after one. Where
 * work-items part ways between a barrier and such a join, PoCL makes them all go the way of the first. */
void close_branches(Ir *ir, Stmt *code);
