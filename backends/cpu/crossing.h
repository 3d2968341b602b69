/* A stage that transposes walks some array across its rows, whichever loop is inside. */
#pragma once

#include "aecute/plan/plan.h"

/* The axis of the innermost loop or of the lanes, if it crosses the rows that the other axis walks along; else -1.
 * `code` is the stage's tile as it will be printed, and `multiples` are those of its blocks. */
int crossing_axis(const Stage *stage, const Stmt *code, const int *multiples);
