/* Constant lower bounds of integers that a block updates, such as the place of a window that only moves forward. */
#pragma once

#include "aecute/ir/stmt.h"

#define NO_FLOOR INT64_MIN

/* A constant that `value` is at least, wherever in `block` it is evaluated; or NO_FLOOR. */
int64_t floor_in(const Stmt *block, const Expr *value);
