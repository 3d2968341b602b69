/* The half of the vectoriser that deals with expressions; vector.c deals with control. */
#pragma once

#include "backends/common/vector_varying.h"

/* An access, or a uniform expression, that the lanes of `mask` have evaluated, and so may evaluate again. */
typedef struct Certain {
    const Expr *expr;
    Expr *mask;
    const struct Certain *earlier;
} Certain;

typedef struct {
    Ir *ir;
    const Lanes *lanes;
    Varying varying;
    GHashTable *vectors;  /* from each varying variable, but the counters, to the Expr that stands for it */
    GHashTable *assigned; /* the variables that change after they are declared */

    Stmt *block; /* receives the statements */
    Expr *mask;
    int depth; /* of divergence, as in Varying */
    const Certain *certain;
} Widener;

/* The state for a nested block that the same lanes run. */
Widener widener_within(const Widener *widener, Stmt *block);
/* The state for those lanes in which the varying `condition` holds. They may be none. */
Widener widener_where(const Widener *widener, Expr *condition);
/* Appends a branch that is skipped if no lane is active, and continues within it. */
void widener_guard(Widener *widener);

/* A vector of the expression's value in each active lane. */
Expr *widen(Widener *widener, Expr *expr);
void widen_store(Widener *widener, Expr *access, Expr *value);
/* Whether this node, apart from its operands, has to be evaluated lane by lane. */
bool expr_is_serial(const Expr *expr);
/* Whether widening it gives code that may run with no lane active. */
bool is_harmless(const Widener *widener, const Expr *expr);
/* Notes that the active lanes evaluate `expr`. */
void note_evaluated(Widener *widener, const Expr *expr);

Expr *mask_and(Expr *mask, Expr *other);
Expr *mask_any(Expr *mask);
/* A variable with the value, declared in `block` unless the value is one already. */
Expr *vector_named(Stmt *block, const char *name, Expr *value);
Expr *vector_zero(const Type *lane);
