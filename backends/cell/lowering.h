/* Rewrites code for an SPU, which reaches only its local store and has its own sizes of pointer and `long`. Integers
 * get types of fixed width, pointers to main memory become integers, and accesses through them become calls. */
#pragma once

#include "aecute/plan/regions.h"

typedef struct {
    Ir *ir;
    const char *prefix;       /* for the names of constant tables */
    GHashTable *lowered;      /* Variable to Variable */
    GHashTable *originals;    /* and back */
    GPtrArray *native;        /* Variable: the pointers and objects that are in the local store */
    const GPtrArray *regions; /* Region: those that accesses may still name */
    bool calls_runtime;       /* set by each access that becomes a call */
} Lowering;

/* By which the runtime knows it. */
int region_number(const GPtrArray *regions, const Region *region);

Lowering lowering_new(Ir *ir, const char *prefix, const GPtrArray *regions);
Variable *lowered_variable(Lowering *lowering, Variable *variable);
GPtrArray *lowered_variables(Lowering *lowering, const GPtrArray *variables);
Expr *lowered_expr(Lowering *lowering, Expr *expr);
/* A copy. */
Stmt *lowered_stmt(Lowering *lowering, const Stmt *stmt);

/* Variable: the arrays that `code` declares, and the constant tables, whose addresses serve only to reach their
 * elements. With `small_only`, just those that are certain to fit in an SPU's stack and program. */
GPtrArray *confined_objects(Ir *ir, const Stmt *code, bool small_only);
