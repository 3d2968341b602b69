/* A guard such as `if (x + v >= 0 && x + v < w)` picks a rectangle of the lanes, which vector operations can take as it
 * is, with no mask. */
#pragma once

#include "backends/fabric/nests.h"

/* Gives such branches of the nest's body, which lies in `tile`, a condition that is the same in all lanes (see
 * expr_within), and returns whether it did. The body is then right only as vector operations, and must not be
 * simplified further. */
bool guards_to_rectangles(Ir *ir, const Stmt *tile, const Nest *nest);
