/* Builds the expressions of run-time interval arithmetic. */
#include "backends/common/wavefront_ranges.h"

static Expr *lesser(Expr *a, Expr *b)
{
    return expr_is_integer(a, RANGE_LIMIT) ? b : expr_binary(OP_MIN, a, b);
}

static Expr *greater(Expr *a, Expr *b)
{
    return expr_is_integer(a, -RANGE_LIMIT) ? b : expr_binary(OP_MAX, a, b);
}

Range range_constant(Ir *ir, int64_t low, int64_t high)
{
    return (Range){expr_index(ir, low), expr_index(ir, high)};
}

Range range_empty(Ir *ir)
{
    return range_constant(ir, RANGE_LIMIT, -RANGE_LIMIT);
}

Range range_of_type(const Type *type)
{
    return range_constant(type->ir, MAX(type_min(type), 1 - RANGE_LIMIT), MIN(type_max(type), RANGE_LIMIT - 1));
}

static Expr *as_bound(Expr *value)
{
    const Type *type = value->type;
    if (type_max(type) > RANGE_LIMIT)
        value = expr_binary(OP_MIN, value, expr_integer(type, RANGE_LIMIT));
    if (type_min(type) < -RANGE_LIMIT)
        value = expr_binary(OP_MAX, value, expr_integer(type, -RANGE_LIMIT));
    return expr_as_index(value);
}

Range range_between(Expr *low, Expr *high)
{
    return (Range){as_bound(low), as_bound(high)};
}

Range range_hull(Range a, Range b)
{
    return (Range){lesser(a.low, b.low), greater(a.high, b.high)};
}

Range range_sum(Range a, Range b)
{
    return (Range){expr_add(a.low, b.low), expr_add(a.high, b.high)};
}

Range range_intersection(Range a, Range b)
{
    return (Range){greater(a.low, b.low), lesser(a.high, b.high)};
}

Range range_named(Stmt *block, const char *name, Range range)
{
    Ir *ir = range.low->type->ir;
    bool is_point = expr_equal(range.low, range.high);
    Expr *low = range.low->count ? stmt_let(block, ir_format(ir, "%s_low", name), range.low) : range.low;
    Expr *high = is_point ? low : range.high;
    return (Range){low, high->count ? stmt_let(block, ir_format(ir, "%s_high", name), high) : high};
}

Expr *range_within(Range inner, Range outer)
{
    return expr_and(expr_binary(OP_GREATER_EQUAL, inner.low, outer.low),
                    expr_binary(OP_LESS_EQUAL, inner.high, outer.high));
}

static Range negated(Range range)
{
    return (Range){expr_unary(OP_NEGATE, range.high), expr_unary(OP_NEGATE, range.low)};
}

/* At most 2^16, so that products cannot overflow. */
static Expr *magnitude(Range range)
{
    Expr *most = greater(range.high, negated(range).high);
    return greater(lesser(most, expr_index(most->type->ir, 1 << 16)), expr_index(most->type->ir, 0));
}

/* From 0 up to `most`, or from -`most` if either operand may be negative. */
static Range signed_like(Range a, Range b, Expr *most)
{
    Expr *zero = expr_index(most->type->ir, 0), *may_be_negative = expr_binary(OP_LESS, lesser(a.low, b.low), zero);
    return (Range){expr_select(may_be_negative, expr_unary(OP_NEGATE, most), zero), most};
}

bool range_is_known(const Expr *operation)
{
    if (operation->kind == EXPR_CALL)
        return g_str_has_suffix(operation->function, "abs");
    if (expr_is_binary(operation, OP_SHIFT_LEFT) || expr_is_binary(operation, OP_SHIFT_RIGHT))
        return operation->operands[1]->kind == EXPR_INTEGER && (uint64_t)operation->operands[1]->integer < 16;
    return operation->kind != EXPR_BINARY || operation->op < OP_DIVIDE || operation->op > OP_FLOOR_DIVIDE;
}

static Range binary_range(const Expr *operation, Range a, Range b)
{
    switch (operation->op) {
    case OP_ADD:
        return range_sum(a, b);
    case OP_SUBTRACT:
        return range_sum(a, negated(b));
    case OP_MULTIPLY:
        return signed_like(a, b, expr_multiply(magnitude(a), magnitude(b)));
    case OP_MIN:
    case OP_MAX:
        return (Range){expr_binary(operation->op, a.low, b.low), expr_binary(operation->op, a.high, b.high)};
    case OP_SHIFT_LEFT:
        return signed_like(a, a, expr_binary(OP_SHIFT_LEFT, magnitude(a), b.low));
    case OP_SHIFT_RIGHT:
        return signed_like(a, a, magnitude(a));
    default: /* bit by bit */
        return signed_like(a, b, expr_multiply(greater(magnitude(a), magnitude(b)), expr_index(a.low->type->ir, 2)));
    }
}

Range range_after(const Expr *operation, const Range *operands)
{
    Ir *ir = operation->type->ir;
    switch (operation->kind) {
    case EXPR_BINARY:
        return binary_range(operation, operands[0], operands[1]);
    case EXPR_SELECT:
        return range_hull(operands[1], operands[2]);
    case EXPR_UNARY:
        return range_sum(negated(operands[0]),
                         operation->op == OP_NEGATE ? range_constant(ir, 0, 0) : range_constant(ir, -1, -1));
    case EXPR_CALL:
        return (Range){expr_index(ir, 0), magnitude(operands[0])};
    default:
        return operands[0];
    }
}
