/* Seeded trials of a property: each has an arena, dice, and variables with values. */
#pragma once

#include "aecute/ir/expr.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct {
    Ir *ir;
    guint32 seed;
    GRand *dice;
    GPtrArray *variables; /* Variable */
    GHashTable *values;   /* Variable to int64_t */
} Trial;

/* Returns whether the trial came to a verdict; one in `least_share` must. AECUTE_TEST_ALL=1 runs ten times as many. */
typedef bool Property(Trial *trial);
void check_property(Property *property, int trials, int least_share);

int roll(Trial *trial, int least, int most);
Expr *new_variable(Trial *trial, const Type *type, const char *name);
void set_value(Trial *trial, Variable *variable, int64_t value);
/* Gives every variable a value that is small, or near a power of two. */
void roll_values(Trial *trial);
/* Of any operators and integer types, over new variables. Nothing in it is folded. */
Expr *random_expression(Trial *trial, int depth);
/* The same tree, built by the folding constructors. */
Expr *folded(Expr *expr);
