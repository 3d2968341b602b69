/* The statements that only PE code has. Each is a STMT_EVALUATE of a call, which the hooks print. */
#pragma once

#include "backends/common/charges.h"
#include "backends/common/printer.h"

typedef enum { WIDTH_NARROW, WIDTH_WORD, WIDTH_SINGLE } Width;

enum { FIRST_ROW, END_ROW, FIRST_COLUMN, END_COLUMN, RECTANGLE_BOUNDS };

/* The lanes of vector operations. Only within one do `row`, `column` and `lane` have values. */
typedef struct {
    Expr *rows, *columns;
    Expr *row, *column, *lane;
    Expr *part[RECTANGLE_BOUNDS]; /* the rows and columns that operations cover */
    Expr *descriptor;             /* the variable that says so */
} Block;

/* `target` = `value` in the lanes where `mask` holds. Unless `cost` is COST_SCALAR there is no instruction for it, and
 * each lane costs that much. */
typedef struct {
    Expr *mask, *target, *value;
    Cost cost;
    Width width;
} VectorOperation;

/* `expr` may be NULL. */
bool is_call(const Expr *expr, const char *function);

/* These append the declaration of the block's descriptor. */
Block block_new(Stmt *into, Expr *rows, Expr *columns);
Block block_part(Stmt *into, const Block *block, Expr *const part[RECTANGLE_BOUNDS]);
/* The condition of a branch that only the lanes whose counters are within the bounds take. A bound may be NULL. */
Expr *expr_within(Ir *ir, Expr *const bounds[RECTANGLE_BOUNDS]);
/* False if it is another condition. */
bool within_bounds(const Expr *condition, Expr *bounds[RECTANGLE_BOUNDS]);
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
