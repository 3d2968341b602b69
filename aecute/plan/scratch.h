/* Whether what a stretch of the control stores to an array can ever be read, so that it must reach memory. */
#pragma once

#include "aecute/plan/draft.h"

/* Where the stretch stands. */
typedef struct {
    Plan *plan;
    GPtrArray *later_loads; /* Expr: all that may run after it, its own left out */
    bool repeats;           /* it lies in a loop */
} Whereabouts;

typedef enum {
    FATE_NEEDED,
    FATE_DEAD,
    FATE_DEAD_IF_APART, /* unless another of the kernel's names leads to the same memory: see scratch_is_apart */
} Fate;

/* Appends the loads of a part of the control, and of its stages. */
void collect_loads(const Stmt *control, GPtrArray *loads);
/* A quick test, which errs towards true. */
bool may_store_scratch(const Planner *planner, const Stmt *loop);
/* Of an array of the draft, provided that the stretch reads only what it has stored itself. */
Fate fate_of(const Whereabouts *where, const Draft *draft, const Array *array);
/* A bool that is true if the AE_SCRATCH arrays overlap nothing else that the kernel uses, for which the plan gets its
 * probe. NULL if that cannot be tested on entry. */
Expr *scratch_is_apart(Plan *plan);
