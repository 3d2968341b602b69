/* What the cell of a recurrence does, with no control left. Each result is one expression of the values that enter the
 * cell; its selects are lazy, so it evaluates nothing that the cell would not. */
#pragma once

#include "aecute/ir/stmt.h"

typedef struct {
    Expr *access;
    Expr *value, *happens;
} Store;

typedef struct {
    GHashTable *results;  /* from each variable that is assigned to its last value */
    GPtrArray *stores;    /* Store, one for each place */
    GHashTable *certain;  /* the expressions that every cell evaluates */
    GHashTable *names;    /* from expressions to the names of the variables that held them */
    const char *obstacle; /* why none of this was worked out, as a clause; or NULL */
} CellEffects;

CellEffects cell_effects(Ir *ir, const Stmt *cell);
