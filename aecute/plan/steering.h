/* Loops around a short window that the data steers. A launch for each of their turns would cost more than the window.
 */
#pragma once

#include "aecute/plan/draft.h"

/* Whether the draft's loop runs in order, all loops within it are short, and one lies where the data has put it. */
bool steers_a_window(const Draft *draft);
/* A copy of a block that declares an array and holds a loop, as a loop of one turn; else NULL. */
Stmt *block_as_loop(Ir *ir, const Stmt *block);
/* That loop as one stage, if the block, as it has been `planned`, steers a window from its control; else NULL. The
 * arrays are then the tile's own, and pointers may rotate among them. */
Stage *stage_for_window(const Planner *planner, const Stmt *once, const Stmt *planned);
