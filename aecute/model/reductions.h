/* The scalars that a loop nest assigns and does not declare, split so that its iterations can be shared out. */
#pragma once

#include "aecute/ir/stmt.h"

/* Sums, products, bitwise folds, extremes with their companions (arg-max), and "the last assignment wins". The nest is
 * run as:
 *
 *     before; for each share of the iterations { start; its iterations, in source order; merge; } after;
 *
 * A share is any subset: a tile, or a vector lane. Shares may be merged in any order, since partial results carry the
 * iteration that they come from where ties matter. `start` gives the identity of `merge`, so totals can themselves be
 * merged as partials, and a share may be empty. */
typedef struct {
    GPtrArray *partials, *totals; /* Variable; alike in number and types, and possibly none */
    Stmt *before;                 /* declares the totals */
    Stmt *start;                  /* declares the partials, from constants and from values that the nest leaves alone */
    Stmt *merge;                  /* folds the partials into the totals */
    Stmt *after;                  /* gives the user's variables their values */
    bool regroups_floats;         /* so the result is not the plain build's, by the user's leave */
} Reductions;

/* For a block that runs as a single share: its partials are copies of all that it assigns. Rewrites it to use them. */
Reductions *reductions_single(Ir *ir, Stmt *block);
/* For the `depth` perfectly nested canonical loops that start at `nest`, which must be parallel or a stage's band.
 * Rewrites their body to use the partials. */
Reductions *reductions_split(Ir *ir, Stmt *nest, int depth);
