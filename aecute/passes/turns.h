/* How long a loop can be. */
#pragma once

#include "aecute/passes/effects.h"

/* A constant that the turns of a canonical loop never exceed, by the definitions `around` it; or -1. */
int64_t most_turns(Effects *around, const Stmt *loop);
