/* Lanes across a batch: each lane runs one whole iteration of a parallel loop whose own loops must run in order, with
 * its own arrays and its own lengths. */
#pragma once

#include "backends/common/vector_tile.h"

/* A pointer to that many bytes, aligned for vectors, which the tile may use until it asks again. */
typedef Expr *MemorySource(Expr *bytes);

/* Replaces `tile`, which vectorize_version made, if that pays. */
void vectorize_batch(Ir *ir, const Stage *stage, const Version *version, const VectorUnit *unit, MemorySource *source,
                     VectorTile *tile);
