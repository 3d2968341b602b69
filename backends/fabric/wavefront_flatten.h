/* The state of taking a cell apart into values. Operands are atoms, and so are results. */
#pragma once

#include "backends/fabric/wavefront_cell.h"

typedef struct {
    Wavefront *wavefront;
    Ir *ir;
    GHashTable *known;   /* an operation to its Value */
    GHashTable *results; /* an operation of the source, on atoms, to the list of each Result that it has had */
    GHashTable *tables;  /* an Array to the variable that points to a PE's copy */
    bool failed;
} Flattener;

static inline Expr *zero_of(const Type *type)
{
    return expr_convert(type, expr_index(type->ir, 0));
}

static inline bool is_true(const Expr *guard)
{
    return expr_is_integer(guard, true);
}

/* wavefront_values.c */
Value *add_value(Wavefront *wavefront, Variable *variable, Expr *operation, unsigned depends);
/* The same for equal operations. */
Value *value_for(Flattener *flattener, Expr *operation);
Expr *atom_of(Flattener *flattener, Expr *operation);
Expr *atom_binary(Flattener *flattener, Op op, Expr *left, Expr *right);
Expr *atom_select(Flattener *flattener, Expr *condition, Expr *then, Expr *otherwise);

/* wavefront_memory.c. The source makes the access only if `guard` holds. */
Expr *flatten_load(Flattener *flattener, Expr *guard, Expr *access);
/* What is there once the cell's own stores so far are done. */
Expr *after_stores(Flattener *flattener, const Expr *access, Expr *loaded);
void flatten_store(Flattener *flattener, Expr *guard, Expr *access, Expr *value);
