/* Memory that may be fetched before it is known to be needed, since an AE_SHAPE says that it exists. */
#pragma once

#include "aecute/plan/plan.h"

/* A bool, valid after the setup of a stage that has the array: whether all of its box is such memory. */
Expr *box_is_promised(Ir *ir, const Plan *plan, const Array *array);
