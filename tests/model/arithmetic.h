/* The value of an integer expression, computed by C's own operators on C's own types. */
#pragma once

#include "aecute/ir/expr.h"

/* `values` maps each Variable to an int64_t. False where C gives no result: overflow, division by zero, a bad shift. */
bool evaluate(const Expr *expr, GHashTable *values, int64_t *result);
/* As a cast does. */
int64_t cast_to(const Type *type, int64_t value);
