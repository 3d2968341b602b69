/* Turns the innermost parallel loops of a tile into vector operations on a 2D block. */
#pragma once

#include "aecute/plan/plan.h"

typedef struct {
    const char *obstacle; /* why the tile stays scalar, or NULL */
    Expr *lanes;          /* the most that the block has, from the tile's bounds */
    int64_t lane_bytes;   /* of the PE's memory, for varying values */
} TileLanes;

/* In place, unless there is an obstacle. The tile's accesses are to views already. */
TileLanes vectorize_tile(Ir *ir, const Stage *stage, Stmt *tile);
