/* Making and comparing expressions. */
#include "aecute/ir/expr.h"

#include "aecute/ir/place.h"

#include <math.h>
#include <string.h>

Variable *variable_new(const Type *type, const char *name)
{
    return IR_NEW(type->ir, Variable, .name = name, .id = ir_next_id(type->ir), .type = type);
}

Variable *variable_clone(const Variable *variable)
{
    Variable *clone = ir_copy(variable->type->ir, variable, sizeof *variable);
    clone->id = ir_next_id(variable->type->ir);
    return clone;
}

Expr *expr_node(Expr description)
{
    Ir *ir = description.type->ir;
    if (description.count)
        description.operands = ir_copy(ir, description.operands, description.count * sizeof(Expr *));
    return ir_copy(ir, &description, sizeof description);
}

Expr *expr_at(Expr *expr, Position at)
{
    Expr *copy = ir_copy(expr->type->ir, expr, sizeof *expr);
    copy->at = at;
    return copy;
}

Expr *expr_integer(const Type *type, int64_t value)
{
    if (type->kind == TYPE_BOOL) {
        value = value != 0;
    } else if (type->bytes < 8) {
        uint64_t modulus = UINT64_C(1) << 8 * type->bytes;
        value = (int64_t)((uint64_t)value % modulus);
        if (value > type_max(type))
            value -= (int64_t)modulus;
    }
    return expr_node((Expr){EXPR_INTEGER, type, .integer = value});
}

Expr *expr_index(Ir *ir, int64_t value)
{
    return expr_integer(type_index(ir), value);
}

Expr *expr_bool(Ir *ir, bool value)
{
    return expr_integer(type_bool(ir), value);
}

Expr *expr_real(const Type *type, long double value)
{
    return expr_node((Expr){EXPR_REAL, type, .real = value});
}

Expr *expr_variable(Variable *variable)
{
    return expr_node((Expr){EXPR_VARIABLE, variable->type, .variable = variable});
}

Expr *expr_call(const Type *type, const char *function, int count, Expr *const *arguments)
{
    return expr_node(
        (Expr){EXPR_CALL, type, .count = count, .operands = (Expr **)arguments, .function = g_intern_string(function)});
}

static Expr *rebuild(Expr *expr, Expr *const *operands)
{
    Expr description = *expr;
    description.operands = (Expr **)operands;
    switch (expr->kind) {
    case EXPR_UNARY:
        return expr_unary(expr->op, operands[0]);
    case EXPR_BINARY:
        return expr_binary(expr->op, operands[0], operands[1]);
    case EXPR_SELECT:
        return expr_select(operands[0], operands[1], operands[2]);
    case EXPR_CONVERT:
        return expr_convert(expr->type, operands[0]);
    case EXPR_ACCESS:
    case EXPR_ADDRESS: {
        Place place = place_of(&description);
        return expr->kind == EXPR_ACCESS ? expr_access(expr->type, &place) : expr_address(&place);
    }
    case EXPR_CHECKED:
        return expr_is_integer(operands[1], true) ? operands[0] : expr_node(description);
    default:
        return expr_node(description);
    }
}

Expr *expr_with_operands(Expr *expr, Expr *const *operands)
{
    if (!expr->count || memcmp(expr->operands, operands, expr->count * sizeof *operands) == 0)
        return expr;
    Expr *rebuilt = rebuild(expr, operands);
    return expr->at.file && !rebuilt->at.file ? expr_at(rebuilt, expr->at) : rebuilt;
}

Expr *expr_add(Expr *left, Expr *right)
{
    return expr_binary(OP_ADD, left, right);
}

Expr *expr_subtract(Expr *left, Expr *right)
{
    return expr_binary(OP_SUBTRACT, left, right);
}

Expr *expr_multiply(Expr *left, Expr *right)
{
    return expr_binary(OP_MULTIPLY, left, right);
}

Expr *expr_plus(Expr *left, int64_t right)
{
    if (right < 0 && right > INT32_MIN)
        return expr_subtract(left, expr_integer(left->type, -right));
    return expr_add(left, expr_integer(left->type, right));
}

Expr *expr_and(Expr *left, Expr *right)
{
    return expr_binary(OP_AND, left, right);
}

Expr *expr_or(Expr *left, Expr *right)
{
    return expr_binary(OP_OR, left, right);
}

Expr *expr_not(Expr *operand)
{
    return expr_unary(OP_NOT, operand);
}

Expr *expr_as_index(Expr *operand)
{
    return expr_convert(type_index(operand->type->ir), operand);
}

static const struct {
    const char *spelling;
    int precedence;
    Op mirrored, negated;
} operators[] = {
    [OP_NEGATE] = {.spelling = "-", 14},
    [OP_COMPLEMENT] = {.spelling = "~", 14},
    [OP_NOT] = {.spelling = "!", 14},
    [OP_ADD] = {.spelling = "+", 12},
    [OP_SUBTRACT] = {.spelling = "-", 12},
    [OP_MULTIPLY] = {.spelling = "*", 13},
    [OP_DIVIDE] = {.spelling = "/", 13},
    [OP_REMAINDER] = {.spelling = "%", 13},
    [OP_FLOOR_DIVIDE] = {.precedence = 15},
    [OP_MIN] = {.precedence = 15},
    [OP_MAX] = {.precedence = 15},
    [OP_SHIFT_LEFT] = {.spelling = "<<", 11},
    [OP_SHIFT_RIGHT] = {.spelling = ">>", 11},
    [OP_BIT_AND] = {.spelling = "&", 8},
    [OP_BIT_OR] = {.spelling = "|", 6},
    [OP_BIT_XOR] = {.spelling = "^", 7},
    [OP_LESS] = {"<", 10, OP_GREATER, OP_GREATER_EQUAL},
    [OP_LESS_EQUAL] = {"<=", 10, OP_GREATER_EQUAL, OP_GREATER},
    [OP_GREATER] = {">", 10, OP_LESS, OP_LESS_EQUAL},
    [OP_GREATER_EQUAL] = {">=", 10, OP_LESS_EQUAL, OP_LESS},
    [OP_EQUAL] = {"==", 9, OP_EQUAL, OP_NOT_EQUAL},
    [OP_NOT_EQUAL] = {"!=", 9, OP_NOT_EQUAL, OP_EQUAL},
    [OP_AND] = {.spelling = "&&", 5},
    [OP_OR] = {.spelling = "||", 4},
};

bool op_is_comparison(Op op)
{
    return op >= OP_LESS && op <= OP_NOT_EQUAL;
}

Op op_mirrored(Op op)
{
    return operators[op].mirrored;
}

Op op_negated(Op op)
{
    return operators[op].negated;
}

const char *op_spelling(Op op)
{
    return operators[op].spelling;
}

int op_precedence(Op op)
{
    return operators[op].precedence;
}

bool expr_is_integer(const Expr *expr, int64_t value)
{
    return expr->kind == EXPR_INTEGER && expr->integer == value;
}

bool expr_is_variable(const Expr *expr, const Variable *variable)
{
    return expr->kind == EXPR_VARIABLE && expr->variable == variable;
}

bool expr_is_binary(const Expr *expr, Op op)
{
    return expr->kind == EXPR_BINARY && expr->op == op;
}

static bool same_node(const Expr *a, const Expr *b)
{
    switch (a->kind) {
    case EXPR_INTEGER:
        return a->integer == b->integer;
    case EXPR_REAL:
        return !signbit(a->real) == !signbit(b->real) && (a->real == b->real || (isnan(a->real) && isnan(b->real)));
    case EXPR_VARIABLE:
        return a->variable == b->variable;
    case EXPR_UNARY:
    case EXPR_BINARY:
        return a->op == b->op;
    case EXPR_CALL:
        return strcmp(a->function, b->function) == 0;
    case EXPR_ACCESS:
    case EXPR_ADDRESS:
        return a->layout->offset == b->layout->offset &&
               memcmp(a->layout->bytes, b->layout->bytes, a->layout->rank * sizeof *a->layout->bytes) == 0;
    default:
        return true;
    }
}

gboolean expr_equal(const void *left, const void *right)
{
    const Expr *a = left, *b = right;
    if (a == b)
        return true;
    if (a->kind != b->kind || a->type != b->type || a->count != b->count || !same_node(a, b))
        return false;
    for (int i = 0; i < a->count; i++)
        if (!expr_equal(a->operands[i], b->operands[i]))
            return false;
    return true;
}

guint expr_hash(const void *expr)
{
    const Expr *node = expr;
    guint hash = node->kind;
    if (node->kind == EXPR_INTEGER)
        hash += (guint)node->integer;
    else if (node->kind == EXPR_VARIABLE)
        hash += 7U * node->variable->id;
    else if (node->kind == EXPR_BINARY)
        hash += 13U * node->op;
    for (int i = 0; i < node->count; i++)
        hash = hash * 1000003 + expr_hash(node->operands[i]);
    return hash;
}

GHashTable *expr_table(Ir *ir)
{
    return ir_own_table(ir, g_hash_table_new(expr_hash, expr_equal));
}
