/* Takes the loops that need barriers out from under branches. A driver for a processor copies all that follows a
 * conditional barrier, so each one would double its time to compile. */
#pragma once

#include "aecute/ir/stmt.h"

/* In place: a loop that `is_chosen`, which must be canonical, then runs no turn where it would have been skipped. */
void flatten_branches(Ir *ir, Stmt *block, bool is_chosen(const Stmt *loop));
