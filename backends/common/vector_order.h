/* The order of a tile's loops. */
#pragma once

#include "aecute/ir/stmt.h"

/* Of two parallel loops, the one that walks along memory goes inside. Within a parallel loop, one that accumulates goes
 * inside too, where its sums can stay in registers. `band` follows the loops of the `rank` axes to their new places. */
void reorder_loops(Ir *ir, Stmt *code, Stmt **band, int rank);

/* Parallel, and counted to its end. */
bool is_free_loop(const Stmt *loop);
/* NULL unless `block`, which may be NULL, holds exactly one. */
Stmt *sole_inner_statement(const Stmt *block);
