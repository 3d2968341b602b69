/* Lanes for a parallel loop whose own loops must run in order. Each lane runs one whole iteration, with its own arrays
 * and its own lengths; or, where iterations are few or must gather, each runs its recurrences along their
 * anti-diagonals. */
#pragma once

#include "backends/common/vector_tile.h"

/* A pointer to that many bytes, aligned for vectors, which the tile may use until it asks again. A source that may
 * not have so many adds its condition to `*allowed`. */
typedef Expr *MemorySource(Expr *bytes, Expr **allowed);

/* Replaces `tile`, which vectorize_version made, if that pays. */
void vectorize_batch(Ir *ir, const Stage *stage, const Version *version, const VectorUnit *unit, MemorySource *source,
                     VectorTile *tile);
