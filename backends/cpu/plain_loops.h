/* Where a tile does better with its loops as they were written than with vector code. */
#pragma once

#include "backends/common/vector_tile.h"

/* Whether the tile only clears rows. The compiler makes that calls of memset, which does not fetch what it overwrites.
 */
bool only_clears(const Stage *stage, const Stmt *tile);
/* Has rows that are too short for a vector run as `scalar`, which saves each the tests on the way to its last loop. */
void skip_vectors_if_narrow(Ir *ir, const Stage *stage, const Stmt *scalar, VectorTile *tile);
