/* The part of widen_indices that serves a single expression. */
#pragma once

#include "aecute/passes/effects.h"

/* An integer as a sum of the index type, through the definitions in `effects`. It assumes nothing. */
Expr *widened_index(Effects *effects, Expr *integer);
