/* A recurrence within one iteration of a stage, such as one pair of a batch, planned as a stage of its own. */
#pragma once

#include "aecute/plan/plan.h"

typedef struct {
    const Stage *stage; /* has a recurrence; its setup holds no requirement */
    Expr *holds;        /* after the setup: whether it may run in place of the loop */
} Nested;

/* For a loop of `block`, which is part of a tile of `outer`, under that stage's guard. NULL if it is no recurrence. */
Nested *plan_nested_recurrence(Ir *ir, const Stage *outer, Stmt *block, const Stmt *loop);
