/* The vectoriser for recurrences: lanes along the anti-diagonal. Its result is vector code as in vector.h.
 *
 * A tile is cut into *blocks*, and a block into *strips* of rows. In a strip each row is one column behind the row
 * above, so all the cells of a *step* are independent. A lane holds several consecutive rows, in as many vectors, and a
 * step moves only one of those by a lane. */
#pragma once

#include "backends/common/vector_tile.h"

/* The code for any tile of a stage that has a recurrence; scalar where it must be. Its local arrays take about
 * `buffer_bytes`. */
VectorTile vectorize_recurrence(Ir *ir, const Stage *stage, const VectorUnit *unit, int buffer_bytes);
/* Whether the band is large enough for lanes to beat the source's own loops, as a condition that may be evaluated ahead
 * of the stage's setup. NULL if there can be none, if the cell has no lanes, or if the user has chosen the tiles. */
Expr *repays_lanes(Ir *ir, const Stage *stage, const VectorUnit *unit);
