/* Chooses the loops of a tile whose iterations become the lanes of vector operations, and shapes them for it. */
#pragma once

#include "aecute/plan/plan.h"

/* One loop, or two of which the inner is alone in the outer's body and has bounds of its own. */
typedef struct {
    Stmt *outer, *inner;
    Stmt *
        strip; /* of a loop within an iteration: the declaration of how many lanes run at once, still without a value */
    Expr *lanes;       /* of others: the most that it has, from the tile's bounds and the inputs */
    bool has_partials; /* it may assign the stage's partial results */
} Nest;

typedef struct {
    GPtrArray *nests;     /* Nest; possibly none */
    Expr *block_lanes;    /* from the tile's bounds, if the nests are the band's own loops; else NULL */
    bool has_rectangles;  /* see guards.h */
    Expr *window_bytes;   /* of the PE's memory */
    const char *obstacle; /* why the band's loops cannot be lanes */
} Nests;

/* In place. The band's innermost independent loops are a 2D block of lanes. Otherwise, or without `may_use_band`, the
 * independent loops within an iteration run in strips. */
Nests choose_nests(Ir *ir, const Stage *stage, Stmt *tile, bool may_use_band);
/* How the tile runs: "scalar operations, since ..." */
const char *describe_nests(Ir *ir, const Nests *nests);
