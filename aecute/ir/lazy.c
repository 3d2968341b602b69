/* Says when a lazy operand is evaluated. */
#include "aecute/ir/lazy.h"

Expr *operand_guard(const Expr *expr, int position)
{
    bool is_or = expr_is_binary(expr, OP_OR);
    if (position == 0 || !(expr->kind == EXPR_SELECT || expr_is_binary(expr, OP_AND) || is_or))
        return NULL;
    return position == 2 || is_or ? expr_not(expr->operands[0]) : expr->operands[0];
}
