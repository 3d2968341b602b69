/* Gives each iteration its own copy of the scratch arrays that all of them reuse, so that the loop is parallel. */
#pragma once

#include "aecute/plan/scratch.h"

/* An optional stage to stand in for a stage or a loop of the control; or NULL. */
Stage *with_private_scratch(const Whereabouts *where, const Stmt *stmt);
