/* The loads that may be made ahead of a block, because running it would make them anyway. */
#pragma once

#include "aecute/passes/effects.h"

/* A set of accesses, as effects_expand gives them. */
GHashTable *certain_loads(Effects *effects, const Stmt *block);
/* Whether `expr` has no check, and no load but those. */
bool loads_only(const Expr *expr, GHashTable *loads);
