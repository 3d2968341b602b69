/* Names the values of integers that change between the runs of an inner loop. */
#pragma once

#include "aecute/ir/stmt.h"

/* Where a canonical loop's subscripts or bounds use an integer, in a variable or in memory, that changes outside that
 * loop, has each of the integer's values read from a variable that is never assigned. */
void take_snapshots(Ir *ir, Stmt *block);
/* values.c: name_values, trusting nothing, but with no copy in the set `kept` replaced by a variable that changes. */
void name_values_keeping(Ir *ir, Stmt *block, GHashTable *kept);
