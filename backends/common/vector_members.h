/* Interleaved members, such as the colours of a pixel, as consecutive lanes. */
#pragma once

#include "backends/common/vector.h"

enum { MAX_MEMBERS = 4 };

/* A loop's body, for one member of one iteration. */
typedef struct {
    int count;
    Variable *position; /* stands for the loop's counter: it is count * that counter + the member's number */
    Variable *member;   /* the member's number, an int */
    Stmt *body;
} Members;

/* Succeeds if the body does the same to each of the adjacent members that it stores, whether in separate statements or
 * in a short parallel loop; and all that differs between iterations is laid out in the same way. */
bool split_members(Ir *ir, const Stmt *body, Variable *counter, Members *members);
