/* A compiler pairs the updates of an element's members only if it may load them all before it stores any. */
#pragma once

#include "aecute/ir/stmt.h"

/* In place, on scalar code: unrolls the parallel loops of a few turns that end in their only store, and puts the stores
 * last. Returns whether there were any. */
bool load_members_first(Ir *ir, Stmt *code);
