/* Finds the interior of a loop: the iterations that are so far from its ends that tests for a border have one outcome.
 * There a clamped, mirrored or periodic subscript is linear, and a guarded access needs no mask. */
#pragma once

#include "backends/common/vector.h"

/* One of the loops whose borders are cut off. */
typedef struct {
    const Stmt *loop;
    Expr *whole_first, *whole_end; /* its bounds in the whole stage, in terms of the kernel's own variables */
    Expr *first, *end;             /* of the interior; `end` may be the lesser */
} InteriorRange;

typedef struct {
    InteriorRange columns, rows; /* `rows.loop` may be NULL */
    Expr *holds;                 /* or there is no interior */
    GHashTable *changed;         /* the variables that these three expressions must not read */
    const Stmt *taps;            /* whose inner loops give the radii of the borders, if not the body's own; or NULL */
} Interior;

/* Returns a copy of `body` that is right within the interior, which it narrows as needed. */
Stmt *simplify_for_interior(Ir *ir, const Stmt *body, Interior *interior);
/* The set of variables from which the bounds of the body's windows are computed. A window is an inner loop that slides
 * with the rows or the columns. */
GHashTable *window_radii(Ir *ir, const Stmt *body, const Interior *interior);
