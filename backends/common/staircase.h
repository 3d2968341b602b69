/* Runs several rows at a time of a wavefront that is skewed, or whose rows differ in length. As scalars, each is one
 * column behind the row above: a cell waits for the one before it in its row, and the other rows give the processor
 * work meanwhile. The columns that many rows of a band or a triangle have in common may be a recurrence, with lanes. */
#pragma once

#include "backends/common/batch.h"

/* Replaces `tile`, which vectorize_version made, if the stage is such a wavefront and it has no lanes. */
void stagger_rows(Ir *ir, const Stage *stage, const Version *version, const VectorUnit *unit, MemorySource *source,
                  VectorTile *tile);
