/* A stream reaches memory by address, so it is right however arrays overlap. A stage that has no plan, or whose boxes
 * are too loose for its guard, therefore streams on one PE, and is no fallback. */
#pragma once

#include "aecute/plan/plan.h"

/* The stage itself, if it cannot stream in that way. */
const Stage *as_one_stream(Ir *ir, const Stage *stage);
bool is_one_stream(const Stage *stage);
