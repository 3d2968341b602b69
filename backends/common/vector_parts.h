/* Vectorises the tile of a stage that may have parts (aecute/plan/fusion.h). */
#pragma once

#include "backends/common/vector_tile.h"

typedef VectorTile Vectorizer(Ir *ir, const Stage *stage, const Version *version, const VectorUnit *unit,
                              Expr *streaming);

/* Applies `vectorizer`, such as vectorize_version, to each part, or to the stage itself if it has none. The parts take
 * the stage's reductions. */
VectorTile vectorize_parts(Vectorizer *vectorizer, Ir *ir, const Stage *stage, const Version *version,
                           const VectorUnit *unit, Expr *streaming);
