/* What PE code costs, derived from the operations that are printed. */
#pragma once

#include "backends/fabric/dialect.h"

/* Of the node itself, without its operands. Its types may be vectors. */
Cost operation_cost(const Expr *expr);
/* Of the same in a vector instruction, if all its operands are contiguous. Any other node is a move. */
Width operation_width(const Expr *expr);
/* Starts each block with one charge for its own statements, which all run if it is entered. */
void insert_charges(Ir *ir, Stmt *block);
