/* Interval arithmetic that the generated code does, for bounds that depend on its data. */
#pragma once

#include "aecute/ir/stmt.h"

/* Of the index type, inclusive. */
typedef struct {
    Expr *low, *high;
} Range;

/* No bound lies beyond this, so sums of bounds cannot overflow. One that reaches it stands for any greater value. */
#define RANGE_LIMIT (INT64_C(1) << 40)

Range range_constant(Ir *ir, int64_t low, int64_t high);
Range range_empty(Ir *ir);
Range range_of_type(const Type *type);
/* From one integer to another, of any type. */
Range range_between(Expr *low, Expr *high);
Range range_hull(Range a, Range b);
Range range_sum(Range a, Range b);
Range range_intersection(Range a, Range b);
/* With its bounds in variables that `block` declares. */
Range range_named(Stmt *block, const char *name, Range range);
/* A bool. */
Expr *range_within(Range inner, Range outer);

/* Whether range_after knows this operation on integers. */
bool range_is_known(const Expr *operation);
/* Of its result, if it does not wrap. A product or a shift is right only if its operands fit 16 bits. */
Range range_after(const Expr *operation, const Range *operands);
