/* Away from the borders, clamped subscripts are linear and guards always hold, so gathers and masks become plain
 * operands. These cut a nest into that interior and the frame around it, and add to `nests` the parts that should be
 * lanes. */
#pragma once

#include "backends/fabric/nests.h"

/* Of the band's own nest. Returns the frame, or the nest itself if it has no interior. */
Nest *split_off_interior(Ir *ir, const Stage *stage, Nest *nest, GPtrArray *nests);
/* Of the nest that fills a window of the band's nest. The corners of its frame stay scalar. */
void split_gather(Ir *ir, const Stage *stage, Nest *fill, const Nest *of_band, GPtrArray *nests);
