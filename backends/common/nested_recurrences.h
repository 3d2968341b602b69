/* Runs the recurrences that lie within a tile in lanes along their anti-diagonals. */
#pragma once

#include "backends/common/batch.h"

/* A smaller matrix is mostly the ramps of its strips. */
enum { SHORTEST_NESTED_SIDE = 32 };

/* In place, for a part of a tile. Adds to the lanes and the notes of `tile`. */
void nest_recurrences(Ir *ir, const Stage *stage, const VectorUnit *unit, MemorySource *source, Stmt *block,
                      VectorTile *tile);
