/* A loop that updates an array in place may only read what later iterations overwrite, as the row of a knapsack does.
 * If each vector loads those elements first, its iterations can be lanes. */
#pragma once

#include "aecute/ir/stmt.h"

/* In place, on a tile. Returns whether there were any such loops. */
bool load_early(Ir *ir, Stmt *tile);
