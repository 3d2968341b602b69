/* What a statement changes, and which values it leaves alone.
 *
 * Memory reached from two different outside pointers is taken to be distinct: a stage tests that before it runs. */
#pragma once

#include "aecute/ir/place.h"
#include "aecute/ir/stmt.h"

/* A snapshot: it does not follow later changes to the statement. */
typedef struct {
    Ir *ir;
    const Stmt *root;
    GHashTable *assigned;    /* the variables that take more than one value in a scope */
    GHashTable *changed;     /* those, and all that it declares */
    GHashTable *definitions; /* Variable to Expr: the scalars that it declares with a value and never assigns */
    GPtrArray *stores;       /* Expr */
    GHashTable *sources, *sources_by_base; /* where the pointers of `root` lead; filled on demand */
} Effects;

/* `root` encloses `stmt`, and holds every assignment of a pointer that matters. */
Effects *effects_of(Ir *ir, const Stmt *stmt, const Stmt *root);

/* Whether it names no variable that is assigned, and no memory that is stored to. It may name counters. */
bool effects_is_stable(Effects *effects, const Expr *expr);
/* The same value in terms of what lies outside the statement; NULL if it may vary within. */
Expr *effects_outside_form(Effects *effects, Expr *expr);
/* Replaces defined variables by their values where those are stable, as far as the result stays small. */
Expr *effects_expand(Effects *effects, Expr *expr);
/* What a pointer may have been derived from: Expr. The null pointer stands for anything. */
const GPtrArray *effects_sources(Effects *effects, Expr *pointer);
/* The objects that an access may touch, if the statement declares them all; else NULL. */
GPtrArray *effects_local_targets(Effects *effects, const Expr *access);
bool effects_may_meet(Effects *effects, const Expr *access, const Expr *other);

/* An access with its indices, and those of its base, set to 0: equal for all accesses that have one array's shape. */
Expr *access_shape(const Expr *access);
/* Whether two accesses from the same base name different members of a struct. */
bool members_differ(const Expr *access, const Expr *other);
/* The same value wherever `expr` is defined, but safe to evaluate anywhere. It must read no memory. */
Expr *expr_speculated(Expr *expr);
/* Whether the tree has at most a few hundred nodes. */
bool expr_is_small(const Expr *expr);
