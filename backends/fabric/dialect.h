/* The statements that only PE code has. Each is a STMT_EVALUATE of a call, which the hooks print. */
#pragma once

#include "backends/common/printer.h"

/* The entries of the cost table, <aecute/fabric_model.h>, for scalar work. */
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

typedef enum { WIDTH_NARROW, WIDTH_WORD, WIDTH_SINGLE } Width;

typedef struct {
    int64_t operations[COSTS];
} Work;

/* The lanes of vector operations. Only within one do `row`, `column` and `lane` have values. */
typedef struct {
    Expr *rows, *columns;
    Expr *row, *column, *lane;
} Block;

/* `target` = `value` in the lanes where `mask` holds. Unless `cost` is COST_SCALAR there is no instruction for it, and
 * each lane costs that much. */
typedef struct {
    Expr *mask, *target, *value;
    Cost cost;
    Width width;
} VectorOperation;

Block block_new(Expr *rows, Expr *columns);
Stmt *stmt_charge(Ir *ir, const Work *work);
Stmt *stmt_vector(const Block *block, const VectorOperation *operation);
/* Declares the pointer `variable`, to memory of the PE's; and releases that, with all that was allocated later. */
Stmt *stmt_allocate(Variable *variable, Expr *bytes);
Stmt *stmt_release(Variable *variable);
/* Whether it is a vector operation, which charges for itself, or has no cost. */
bool dialect_is_prepaid(const Stmt *stmt);

/* With `streamed`, the stage whose arrays are reached through ae_stream. */
PrinterHooks dialect_hooks(const Stage *streamed);
