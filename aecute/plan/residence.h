/* The parts of a kernel's control that can run where the stages do, with the arrays staying there. That takes stages
 * whose launches use the same elements again and again. It names no target. */
#pragma once

#include "aecute/plan/wraps.h"

/* A stage within such a part. */
typedef struct {
    const Stage *stage;
    /* Expr, integers and pointers, valid after the setup. Two launches that agree in these use the same elements, and
     * pass the same overlap test. */
    GPtrArray *key;
    /* The variables, of the control and of the setup, that may differ between two such launches. */
    GHashTable *unkeyed;
    Stmt *inspect; /* the stage's, if the key alone decides what that finds; else NULL */
    bool is_part;  /* see reshape.h */
} Visit;

typedef struct {
    int line;                  /* where it starts */
    Stmt *place;               /* a block of the plan's control, which declares nothing that is used after it */
    Stmt *code;                /* does the same, perhaps with other stages; none of them is optional */
    GHashTable *visits;        /* Stage to Visit */
    GHashTable *varying;       /* the variables that the code changes */
    GHashTable *unknown;       /* those of them that rest on the stages' results */
    GHashTable *unknown_cells; /* Expr: the places in memory that stages leave results in */
    bool is_last;              /* the kernel uses no memory after it */
} Residence;

/* Whether the value may rest on what the stages compute. Integers in memory are otherwise taken to be sizes and
 * options.
 */
bool is_unknown(const Residence *residence, const Expr *expr);
/* Whether its tiles are independent, and a launch needs no pass over memory. */
bool stage_can_reside(const Stage *stage);
/* The regions of a stage, found once. `known` starts as an empty table. */
const Unwrapped *known_regions(Ir *ir, GHashTable *known, const Stage *stage);
/* Gathers each part into a block of the control. A loop within a longer part is also one by itself, which comes later
 * in the list. */
GPtrArray *find_residences(Ir *ir, const Plan *plan, GHashTable *regions);
/* Of a loop of the control that holds stages, as a clause. NULL if it can be resident. */
const char *why_not_resident(Ir *ir, const Plan *plan, Stmt *loop);

/* keys.c: NULL if the stage's elements depend on something that no key can hold. */
Visit *visit_stage(Ir *ir, const Stage *stage, const GPtrArray *regions, GHashTable *varying);
