/* Brings sums to one form, whatever order their loops were written in: the parallel loops outside, the summing loop
 * inside. Each sum keeps its order. */
#pragma once

#include "aecute/plan/draft.h"

/* A draft with more axes in its band; or else `draft` itself. */
Draft *with_sums_inside(Draft *draft);
/* A draft like the first, with another core that assumes no more, and with its band chosen anew. */
Draft *redrafted(const Draft *draft, Stmt *core);
