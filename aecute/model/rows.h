/* Whether the rows that flat subscripts suggested are really rows. */
#pragma once

#include "aecute/model/model.h"

/* For an array whose subscripts were split. If not, its guards would fail for programs that are perfectly sound, and
 * it is better left in one piece. */
bool has_credible_rows(Model *model, const Array *array);
