/* The constructors of operators, which fold what C's rules make certain. */
#include "aecute/ir/expr.h"

static bool is_foldable(const Expr *expr)
{
    return expr->kind == EXPR_INTEGER && expr->type->bytes <= 8;
}

static bool is_exact(const Type *type)
{
    return type_is_integral(type) || type->kind == TYPE_POINTER;
}

static const Type *truth_type(const Type *operand)
{
    return operand->lane ? type_vector(type_bool(operand->ir)) : type_bool(operand->ir);
}

Expr *expr_unary(Op op, Expr *operand)
{
    if (is_foldable(operand)) {
        uint64_t bits = operand->integer;
        return expr_integer(operand->type, (int64_t)(op == OP_NOT ? !bits : op == OP_NEGATE ? -bits : ~bits));
    }
    if (op == OP_NEGATE && operand->kind == EXPR_REAL)
        return expr_real(operand->type, -operand->real);
    if (operand->kind == EXPR_UNARY && operand->op == op)
        return operand->operands[0];
    if (op == OP_NOT && operand->kind == EXPR_BINARY && op_is_comparison(operand->op) &&
        is_exact(operand->operands[0]->type))
        return expr_binary(op_negated(operand->op), operand->operands[0], operand->operands[1]);
    return expr_node((Expr){EXPR_UNARY, operand->type, .count = 1, .operands = &operand, .op = op});
}

static bool comparison_holds(Op op, int order)
{
    if (order == 0)
        return op == OP_LESS_EQUAL || op == OP_GREATER_EQUAL || op == OP_EQUAL;
    if (order < 0)
        return op == OP_LESS || op == OP_LESS_EQUAL || op == OP_NOT_EQUAL;
    return op == OP_GREATER || op == OP_GREATER_EQUAL || op == OP_NOT_EQUAL;
}

static Expr *fold_division(Op op, const Type *type, int64_t a, int64_t b)
{
    if (b == 0 || (type->is_signed && b == -1))
        return NULL;
    if (!type->is_signed)
        return expr_integer(type, (int64_t)(op == OP_REMAINDER ? (uint64_t)a % b : (uint64_t)a / b));
    if (op == OP_REMAINDER)
        return expr_integer(type, a % b);
    return expr_integer(type, a / b - (op == OP_FLOOR_DIVIDE && a % b < 0));
}

/* NULL where C gives no result. */
static Expr *fold_constants(Op op, const Type *type, int64_t a, int64_t b)
{
    uint64_t x = a, y = b;
    int order = a == b ? 0 : (type->is_signed ? a < b : x < y) ? -1 : 1;
    switch (op) {
    case OP_ADD:
        return expr_integer(type, (int64_t)(x + y));
    case OP_SUBTRACT:
        return expr_integer(type, (int64_t)(x - y));
    case OP_MULTIPLY:
        return expr_integer(type, (int64_t)(x * y));
    case OP_DIVIDE:
    case OP_REMAINDER:
    case OP_FLOOR_DIVIDE:
        return fold_division(op, type, a, b);
    case OP_MIN:
        return expr_integer(type, order < 0 ? a : b);
    case OP_MAX:
        return expr_integer(type, order > 0 ? a : b);
    case OP_SHIFT_LEFT:
        return y < UINT64_C(8) * type->bytes ? expr_integer(type, (int64_t)(x << y)) : NULL;
    case OP_SHIFT_RIGHT:
        return y < UINT64_C(8) * type->bytes ? expr_integer(type, type->is_signed ? a >> y : (int64_t)(x >> y)) : NULL;
    case OP_BIT_AND:
    case OP_AND:
        return expr_integer(type, a & b);
    case OP_BIT_OR:
    case OP_OR:
        return expr_integer(type, a | b);
    case OP_BIT_XOR:
        return expr_integer(type, a ^ b);
    default:
        return expr_integer(truth_type(type), comparison_holds(op, order));
    }
}

static bool is_small(const Expr *expr)
{
    return expr->kind == EXPR_INTEGER && expr->integer > -(1 << 29) && expr->integer < 1 << 29;
}

/* (x + 1) - 3 is x - 2. A signed sum that did not overflow before does not now. */
static Expr *fold_offsets(Op op, Expr *left, const Expr *right)
{
    bool adds = expr_is_binary(left, OP_ADD);
    if (!(adds || expr_is_binary(left, OP_SUBTRACT)) || !is_small(left->operands[1]) || !is_small(right))
        return NULL;
    int64_t inner = left->operands[1]->integer;
    return expr_plus(left->operands[0], (adds ? inner : -inner) + (op == OP_ADD ? right->integer : -right->integer));
}

/* A bool that C promoted to int and compares with 0 or 1 is the bool again. */
static Expr *fold_truth_test(Op op, Expr *left, const Expr *right)
{
    Expr *truth = left->kind == EXPR_CONVERT ? left->operands[0] : left;
    if (truth->type->kind != TYPE_BOOL || !(expr_is_integer(right, 0) || expr_is_integer(right, 1)))
        return NULL;
    return (op == OP_EQUAL) == (right->integer == 1) ? truth : expr_not(truth);
}

static Expr *fold_identities(Op op, Expr *left, Expr *right)
{
    switch (op) {
    case OP_ADD:
    case OP_SUBTRACT:
        if (expr_is_integer(right, 0))
            return left;
        if (op == OP_ADD && expr_is_integer(left, 0))
            return right;
        if (op == OP_SUBTRACT && expr_equal(left, right))
            return expr_integer(left->type, 0);
        return fold_offsets(op, left, right);
    case OP_MULTIPLY:
        if (expr_is_integer(right, 1) || expr_is_integer(left, 0))
            return left;
        return expr_is_integer(left, 1) || expr_is_integer(right, 0) ? right : NULL;
    case OP_DIVIDE:
    case OP_FLOOR_DIVIDE:
        return expr_is_integer(right, 1) ? left : NULL;
    case OP_MIN:
    case OP_MAX:
        return expr_equal(left, right) ? left : NULL;
    case OP_AND:
    case OP_OR:
        if (left->kind == EXPR_INTEGER)
            return left->integer == (op == OP_AND) ? right : left;
        if (right->kind == EXPR_INTEGER)
            return right->integer == (op == OP_AND) ? left : right;
        return NULL;
    case OP_EQUAL:
    case OP_NOT_EQUAL:
        return fold_truth_test(op, left, right);
    default:
        return NULL;
    }
}

Expr *expr_binary(Op op, Expr *left, Expr *right)
{
    Expr *folded = NULL;
    if (is_foldable(left) && is_foldable(right))
        folded = fold_constants(op, left->type, left->integer, right->integer);
    else if (type_is_integral(left->type) && left->type == right->type)
        folded = fold_identities(op, left, right);
    if (folded)
        return folded;
    const Type *type = op_is_comparison(op) ? truth_type(left->type) : left->type;
    return expr_node((Expr){EXPR_BINARY, type, .count = 2, .operands = (Expr *[]){left, right}, .op = op});
}

Expr *expr_select(Expr *condition, Expr *then, Expr *otherwise)
{
    if (condition->kind == EXPR_INTEGER)
        return condition->integer ? then : otherwise;
    if (then->count == 0 && expr_equal(then, otherwise))
        return then;
    return expr_node((Expr){EXPR_SELECT, then->type, .count = 3, .operands = (Expr *[]){condition, then, otherwise}});
}

static long double rounded(const Type *type, long double value)
{
    return type->bytes == 4 ? (float)value : type->bytes == 8 ? (double)value : value;
}

/* Whether (outer)(middle)x is (outer)x. */
static bool is_needless(const Type *outer, const Type *middle, const Type *inner)
{
    if (!type_is_integral(outer) || !type_is_integral(inner) || !outer->lane != !inner->lane)
        return false;
    return type_contains(middle, inner) ||
           (outer->kind == TYPE_INTEGER && middle->kind == TYPE_INTEGER && middle->bytes >= outer->bytes);
}

Expr *expr_convert(const Type *type, Expr *operand)
{
    if (operand->type == type)
        return operand;
    bool to_real = type->kind == TYPE_FLOAT && type->bytes >= 4;
    if (is_foldable(operand) && is_exact(type) && type->bytes <= 8)
        return expr_integer(type, operand->integer);
    if (is_foldable(operand) && to_real && (operand->type->is_signed || operand->integer >= 0))
        return expr_real(type, rounded(type, (long double)operand->integer));
    if (operand->kind == EXPR_REAL && to_real)
        return expr_real(type, rounded(type, operand->real));
    if (operand->kind == EXPR_CONVERT && is_needless(type, operand->type, operand->operands[0]->type))
        return expr_convert(type, operand->operands[0]);
    return expr_node((Expr){EXPR_CONVERT, type, .count = 1, .operands = &operand});
}
