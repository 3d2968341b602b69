/* Operations that are evaluated where the source does not evaluate them. */
#pragma once

#include "aecute/ir/expr.h"

/* The same scalar operation, but with integers that wrap and shifts that are masked. Divisors are the caller's concern.
 */
Expr *expr_harmless(Expr *operation);
