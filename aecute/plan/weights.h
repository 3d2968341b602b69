/* Ragged batches: the work of each iteration of a band, where data decides the lengths of its loops. */
#pragma once

#include "aecute/plan/plan.h"

/* A double, in the units of Stage.work, from the stage's inputs and `counter`, an index that runs along axis 0. It may
 * be evaluated after the guards, for each counter of the band, and loads only what that iteration would.
 * NULL unless the band has one axis, which does not carry, and the weight depends on data. */
Expr *iteration_weight(Ir *ir, const Stage *stage, Variable *counter);
