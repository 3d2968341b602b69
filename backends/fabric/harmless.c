/* Defines integer operations for whatever their operands hold. */
#include "backends/fabric/harmless.h"

static Expr *harmless_abs(Expr *operand, const Type *wrapping)
{
    const Type *type = operand->type;
    return expr_select(expr_binary(OP_LESS, operand, expr_integer(type, 0)),
                       expr_convert(type, expr_unary(OP_NEGATE, expr_convert(wrapping, operand))), operand);
}

Expr *expr_harmless(Expr *operation)
{
    const Type *type = operation->type;
    if (type->kind != TYPE_INTEGER)
        return operation;
    const Type *wrapping = type_integer(type->ir, type->bytes, false);
    if (operation->kind == EXPR_CALL && g_str_has_suffix(operation->function, "abs"))
        return harmless_abs(operation->operands[0], wrapping);
    if (operation->kind != EXPR_UNARY && operation->kind != EXPR_BINARY)
        return operation;
    Expr node = *operation, *operands[] = {operation->operands[0], operation->operands[operation->count - 1]};
    node.operands = operands;
    if (node.op == OP_SHIFT_LEFT || node.op == OP_SHIFT_RIGHT)
        operands[1] = expr_binary(OP_BIT_AND, operands[1], expr_integer(operands[1]->type, 8 * type->bytes - 1));
    if (node.op != OP_NEGATE && node.op != OP_SHIFT_LEFT && (node.op < OP_ADD || node.op > OP_MULTIPLY))
        return expr_node(node);
    operands[0] = expr_convert(wrapping, operands[0]);
    if (node.op != OP_SHIFT_LEFT)
        operands[1] = expr_convert(wrapping, operands[1]);
    node.type = wrapping;
    return expr_convert(type, expr_node(node));
}
