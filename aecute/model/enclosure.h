/* Regions that hold what an iteration uses of an array, as a user would write them. */
#pragma once

#include "aecute/model/claims.h"

/* Texts, for all the reads or all the writes of the array that `example` reads or writes, whatever their members.
 * With `for_source` they must be fit to stand in the iteration's block; NULL if there are none that are. */
GPtrArray *enclosing_regions(const Prover *prover, const Iteration *iteration, const Access *example, bool for_source);
