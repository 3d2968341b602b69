/* The operands of `?:`, `&&` and `||` that are evaluated only if needed. */
#pragma once

#include "aecute/ir/expr.h"

/* The condition under which the operand at `position` is evaluated, once `expr` is; NULL if it always is. */
Expr *operand_guard(const Expr *expr, int position);
