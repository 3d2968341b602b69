/* The loops that fill a recurrence's borders just before it, such as `h[j] = -j * gap`. A stage that computes its
 * borders itself stands in for the recurrence, and for the fills too if nothing else needs what they store. */
#pragma once

#include "aecute/plan/draft.h"

/* fills.c: adds those stages to the plan. */
void forward_fills(Plan *plan);

/* fill_values.c. Both get the model of a block of fills that ends with a recurrence's nest, which is `nest`. */

/* A table from loads of the nest to the values that the fills have left there; NULL if a fill is too hard,
 * or is not of what the cells hand on. Where only the run knows that a fill is long enough, `setup` gets a requirement.
 */
GHashTable *filled_values(Model *model, const Loop *nest, const Rolled *rolled, Stmt *setup);
/* Whether the fills could be left out, once the loads among `values` are gone. `repeats` if the block may run again. */
bool fills_are_dead(Model *model, const Loop *nest, const Rolled *rolled, GHashTable *values, bool repeats);
/* Whether every row that takes turns has had one, which fills_are_dead assumes. */
Expr *has_enough_cells(const Rolled *rolled);
