/* Evaluates expressions without the generator's own folding. */
#include "tests/model/arithmetic.h"

int64_t cast_to(const Type *type, int64_t value)
{
    if (type->kind == TYPE_BOOL)
        return value != 0;
    switch (type->bytes) {
    case 1:
        return type->is_signed ? (int64_t)(int8_t)value : (uint8_t)value;
    case 2:
        return type->is_signed ? (int64_t)(int16_t)value : (uint16_t)value;
    case 4:
        return type->is_signed ? (int64_t)(int32_t)value : (uint32_t)value;
    default:
        return value;
    }
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_OPERATORS(name, T, U, is_signed, least)                                                             \
    static bool name(Op op, T a, T b, T *result)                                                                   \
    {                                                                                                              \
        if (op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY)                                                \
            return !(op == OP_ADD        ? __builtin_add_overflow(a, b, result)                                    \
                     : op == OP_SUBTRACT ? __builtin_sub_overflow(a, b, result)                                    \
                                         : __builtin_mul_overflow(a, b, result)) ||                                \
                   !is_signed;                                                                                     \
        if (op == OP_DIVIDE || op == OP_REMAINDER || op == OP_FLOOR_DIVIDE) {                                      \
            if (b == 0 || (is_signed && a == least && b == (T)(-1)) || (op == OP_FLOOR_DIVIDE && !(b > 0)))        \
                return false;                                                                                      \
            *result = op == OP_REMAINDER ? a % b : a / b - (op == OP_FLOOR_DIVIDE && a / b * b > a);               \
            return true;                                                                                           \
        }                                                                                                          \
        if (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT) {                                                         \
            if ((U)b >= 8 * sizeof a)                                                                              \
                return false;                                                                                      \
            *result = op == OP_SHIFT_RIGHT ? a >> b : (T)((U)a << b);                                              \
            return op == OP_SHIFT_RIGHT || !is_signed || (!(a & least) && *result >> b == a);                      \
        }                                                                                                          \
        const T results[] = {                                                                                      \
            [OP_MIN] = MIN(a, b),        [OP_MAX] = MAX(a, b), [OP_BIT_AND] = a & b,       [OP_BIT_OR] = a | b,    \
            [OP_BIT_XOR] = a ^ b,        [OP_LESS] = (a < b),  [OP_LESS_EQUAL] = (a <= b), [OP_GREATER] = (a > b), \
            [OP_GREATER_EQUAL] = a >= b, [OP_EQUAL] = a == b,  [OP_NOT_EQUAL] = a != b};                           \
        *result = results[op];                                                                                     \
        return true;                                                                                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_OPERATORS(on_int, int32_t, uint32_t, true, INT32_MIN)
DEFINE_OPERATORS(on_unsigned, uint32_t, uint32_t, false, 0)
DEFINE_OPERATORS(on_long, int64_t, uint64_t, true, INT64_MIN)
DEFINE_OPERATORS(on_unsigned_long, uint64_t, uint64_t, false, 0)

static bool apply(Op op, const Type *type, int64_t a, int64_t b, int64_t *result)
{
    if (type->bytes == 8)
        return type->is_signed ? on_long(op, a, b, result) : on_unsigned_long(op, a, b, (uint64_t *)result);
    int32_t narrow = 0;
    bool defined = type->is_signed ? on_int(op, (int32_t)a, (int32_t)b, &narrow)
                                   : on_unsigned(op, (uint32_t)a, (uint32_t)b, (uint32_t *)&narrow);
    *result = cast_to(type, narrow);
    return defined;
}

bool evaluate(const Expr *expr, GHashTable *values, int64_t *result)
{
    int64_t first, second;
    if (!expr->count) {
        *result = expr->kind == EXPR_INTEGER ? expr->integer : *(int64_t *)g_hash_table_lookup(values, expr->variable);
        return true;
    }
    if (!evaluate(expr->operands[0], values, &first))
        return false;
    if (expr->kind == EXPR_SELECT)
        return evaluate(expr->operands[first ? 1 : 2], values, result);
    if (expr->kind == EXPR_UNARY && expr->op == OP_NEGATE)
        return apply(OP_SUBTRACT, expr->type, 0, first, result);
    if (expr->count == 1) {
        *result = cast_to(expr->type, expr->kind == EXPR_CONVERT ? first : expr->op == OP_NOT ? !first : ~first);
        return true;
    }
    if (expr->op == OP_AND || expr->op == OP_OR) {
        *result = first;
        return first != (expr->op == OP_AND) || evaluate(expr->operands[1], values, result);
    }
    return evaluate(expr->operands[1], values, &second) &&
           apply(expr->op, expr->operands[0]->type, first, second, result);
}
