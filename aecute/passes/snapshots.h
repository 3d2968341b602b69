/* Names the values of integers that change between the runs of an inner loop. */
#pragma once

#include "aecute/ir/stmt.h"

/* Where a canonical loop's subscripts or bounds use an integer that changes outside that loop, has each of the
 * integer's values read from a variable that is never assigned. */
void take_snapshots(Ir *ir, Stmt *block);
