/* Unroll and jam: runs several iterations of a parallel loop as one, so that they share control, loads and latency. */
#pragma once

#include "backends/common/vector.h"

enum { MAX_COPIES = 8 };

typedef struct {
    Variable *counter; /* copy i has this plus i * distance */
    int copies;
    int64_t distance;
    /* For each copy, or NULL: its own instances of the outer variables that the body assigns. The body names the first
     * copy's. */
    GPtrArray *const *shares;
    /* Whether to stagger an inner loop that walks the same rows as `counter`, so that the copies reach each row
     * together and each keeps its own order. */
    bool staggers;
} Jam;

/* Returns the new body. It is right only if the test that is added to `*requirement` holds, which reads no memory, and
 * no variable that the body changes or that is `counter`. */
Stmt *jam(Ir *ir, const Stmt *body, const Jam *how, Expr **requirement);

/* Whether a loop that runs until its last lane leaves it may go on after that, as it does if jammed. */
bool may_turn_idle(const Stmt *loop);
