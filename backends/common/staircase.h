/* Runs a wavefront's rows several at a time, each one column behind the row above. A cell waits for the one before it
 * in its row, and the other rows give the processor work meanwhile. */
#pragma once

#include "backends/common/vector_tile.h"

/* Replaces `tile`, which vectorize_version made, if the stage is such a wavefront and it has no lanes. */
void stagger_rows(Ir *ir, const Stage *stage, const Version *version, VectorTile *tile);
