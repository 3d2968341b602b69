/* What code costs on a modelled core, derived from the operations that are printed. */
#pragma once

#include "backends/common/vector_unit.h"

/* The kinds of scalar operation that a machine's cost table tells apart. */
typedef enum {
    COST_SCALAR,
    COST_INTEGER_MULTIPLY,
    COST_FLOAT_DIVIDE,
    COST_INTEGER_DIVIDE,
    COST_DOUBLE,
    COST_MATH,
    COSTS,
    COST_FREE = COSTS,
} Cost;

typedef struct {
    int64_t operations[COSTS];
    int64_t moves, mispredictions; /* only on a core with a `unit`: loads, stores, shuffles and branches */
} Work;

typedef struct {
    Stmt *(*charge)(Ir *ir, const Work *work);
    bool (*is_prepaid)(const Stmt *stmt); /* it has no cost, or charges for itself */
    /* Of a core that computes in registers, and runs the vectoriser's code as it is; NULL if operands lie in memory. */
    const VectorUnit *unit;
} Charger;

/* Of the node itself, without its operands. Its types may be vectors. */
Cost operation_cost(const Expr *expr);
/* Less its constant term, which a load or store of a core with registers adds by itself. */
Expr *index_without_displacement(Expr *index);
/* Starts each block with one charge for its own statements, which all run if it is entered. */
void insert_charges(Ir *ir, Stmt *block, const Charger *charger);
