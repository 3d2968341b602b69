/* The cell of a recurrence as a list of operations that lanes can do. Whatever depends on no other cell is set apart,
 * by what it does depend on, so that it can be computed ahead. */
#pragma once

#include "aecute/plan/recurrence.h"

typedef enum {
    SOURCE_OPERATION, /* on constants and earlier values' variables */
    SOURCE_UNIFORM,
    SOURCE_ROW,
    SOURCE_COLUMN,
    SOURCE_STREAM, /* depends on the row and the column */
    SOURCE_TABLE,  /* a stream that is the same in all rows that have the same keys */
    SOURCE_FLOW,   /* `expr` is what enters the row or the column */
    SOURCE_STEP,   /* the number of the step within its strip */
} Source;

typedef struct {
    Source source;
    Variable *variable;
    Expr *expr; /* to be converted to the variable's type */
} Value;

typedef enum {
    FLOW_ACROSS,
    FLOW_DOWN,
    FLOW_PARTIAL, /* each row is a share of the reductions */
    FLOW_LATCH,   /* the last step of the row in which a condition held, or -1 */
    FLOW_STORE,   /* it leaves every cell, and has no `in` */
} FlowKind;

typedef struct {
    FlowKind kind;
    const Value *in;
    Expr *out; /* a value's variable, or a constant */
    /* Disposes of the last `out` of a row or a column, which is in `held`. The flows of a kind leave in order, and
     * in one scope. */
    Variable *held;
    Stmt *leave;
} Flow;

typedef struct {
    GPtrArray *values; /* Value, operands first */
    GPtrArray *flows;  /* Flow */
    GPtrArray *keys;   /* Expr: loads of integers that depend on the row alone */
    Variable *origin;  /* for latches to leave: the column of the row at hand in step 0 */
    const Type *step;  /* of steps and of columns within a block */
    int widest;        /* the bytes of the widest lane */
} Graph;

/* Returns NULL if the cell has no such form, and then `*obstacle` is why, as a clause. */
Graph *cell_graph(Ir *ir, const Stage *stage, const char **obstacle);

Graph *graph_new(Ir *ir, const Type *step);
Value *graph_add(Graph *graph, Source source, Variable *variable, Expr *expr);
GPtrArray *graph_values(const Graph *graph, Source source);
GPtrArray *graph_flows(const Graph *graph, FlowKind kind);
/* NULL unless the operand is a value's variable. */
const Value *graph_value(const Graph *graph, const Expr *operand);
/* The set of the variables that depend on the flows. */
GHashTable *graph_dependants(const Graph *graph, const GPtrArray *flows);
/* The value's expression, in the type of its variable. */
Expr *value_expr(const Value *value);
