/* The intervals in which the integers of vector code lie. */
#pragma once

#include "backends/common/vector.h"

typedef struct {
    int64_t low, high;
} Interval;

Interval type_interval(const Type *type);
bool interval_within(Interval inner, Interval outer);
Interval interval_hull(Interval a, Interval b);
bool expr_is_abs(const Expr *expr);

/* From each variable that `code` defines to the Interval that it lies in at any point; NULL if the code is too long. */
GHashTable *variable_intervals(Ir *ir, const Stmt *code);
Interval interval_of(GHashTable *variables, const Expr *expr);
