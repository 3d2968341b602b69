/* The statements that only PE code has. Each is a STMT_EVALUATE of a call, which the hooks print. */
#pragma once

#include "backends/common/charges.h"
#include "backends/common/printer.h"

typedef enum { WIDTH_NARROW, WIDTH_WORD, WIDTH_SINGLE } Width;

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
/* Of an operation in a vector instruction, if all its operands are contiguous. Any other node is a move. */
Width operation_width(const Expr *expr);
Stmt *stmt_vector(const Block *block, const VectorOperation *operation);
/* Declares the pointer `variable`, to memory of the PE's; and releases that, with all that was allocated later. */
Stmt *stmt_allocate(Variable *variable, Expr *bytes);
Stmt *stmt_release(Variable *variable);
/* Adds the charges for scalar work. Vector operations charge for themselves. */
void charge_pe_code(Ir *ir, Stmt *block);

/* With `streamed`, the stage whose arrays are reached through ae_stream. */
PrinterHooks dialect_hooks(const Stage *streamed);
