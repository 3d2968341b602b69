/* Frees a loop of the scalars whose values follow from its counter. */
#pragma once

#include "aecute/ir/stmt.h"

/* For a canonical loop that runs to its end. What it steps by a fixed amount is computed from the counter, and what
 * only its last iteration decides is assigned once, by statements that are appended to `after`. */
void close_forms(Ir *ir, Stmt *loop, Stmt *after);
