/* Other forms of a parallel loop, in which more of its accesses lie at fixed distances from one another. */
#pragma once

#include "backends/common/vector_core.h"

/* A copy without the short inner loops that walk over an element's members; NULL if it has none. */
Stmt *with_members_unrolled(Ir *ir, const Stmt *loop);
/* For a loop that halves its counter or tests its parity, a core that takes two iterations at a time and does neither.
 * The loop must assign no outer variable. */
bool find_paired_core(Ir *ir, const Stmt *loop, Core *core);
