/* Rewrites subscripts and loop bounds as 64-bit sums over the canonical counters. */
#include "aecute/passes/widen.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "aecute/passes/indices.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"
#include "aecute/passes/snapshots.h"

typedef struct {
    Ir *ir;
    const IndexRules *rules;
    Effects *effects;
    GHashTable *values; /* Variable to its widened value */
    Stmt *out;          /* takes the requirements */
    Expr *guard;        /* under which the expression in hand is evaluated, within its statement */
    bool starts_loop;   /* elsewhere a type narrower than int is often meant to wrap */
} Widener;

/* Each gives an expression of the index type: `exact` the value of `expr` (modulo 2^64), `congruent` one that is right
 * modulo the range of the type of `expr`. */
static Expr *exact(Widener *widener, Expr *expr);
static Expr *congruent(Widener *widener, Expr *expr);

static bool is_ring_operation(const Expr *expr)
{
    if (expr->kind == EXPR_UNARY)
        return expr->op == OP_NEGATE;
    if (expr_is_binary(expr, OP_SHIFT_LEFT))
        return expr->operands[1]->kind == EXPR_INTEGER && (uint64_t)expr->operands[1]->integer < 31;
    return expr->kind == EXPR_BINARY && expr->op >= OP_ADD && expr->op <= OP_MULTIPLY;
}

static bool is_integer_conversion(const Expr *expr)
{
    return expr->kind == EXPR_CONVERT && expr->operands[0]->type->kind == TYPE_INTEGER &&
           expr->operands[0]->type->bytes <= 8;
}

static Expr *ring_operation(Widener *widener, const Expr *expr, Expr *widened(Widener *widener, Expr *operand))
{
    Expr *left = widened(widener, expr->operands[0]);
    if (expr->kind == EXPR_UNARY)
        return expr_unary(OP_NEGATE, left);
    if (expr->op == OP_SHIFT_LEFT)
        return expr_multiply(left, expr_index(widener->ir, INT64_C(1) << expr->operands[1]->integer));
    return expr_binary(expr->op, left, widened(widener, expr->operands[1]));
}

static Expr *congruent(Widener *widener, Expr *expr)
{
    if (expr->kind == EXPR_INTEGER)
        return expr_as_index(expr_convert(type_integer(widener->ir, expr->type->bytes, true), expr));
    if (is_integer_conversion(expr) && expr->operands[0]->type->bytes >= expr->type->bytes)
        return congruent(widener, expr->operands[0]);
    if (is_integer_conversion(expr))
        return exact(widener, expr->operands[0]);
    if (!is_ring_operation(expr))
        return exact(widener, expr);
    return ring_operation(widener, expr, congruent);
}

static bool depends_on_data(const Widener *widener, Expr *expr)
{
    Expr *expanded = effects_expand(widener->effects, expr);
    FOR_EACH_PART (part, expanded)
        if (part->kind == EXPR_ACCESS
                ? !(widener->rules->loads_fixed && effects_outside_form(widener->effects, part))
                : part->kind == EXPR_VARIABLE && g_hash_table_contains(widener->effects->definitions, part->variable))
            return true;
    return expr_uses_any(expanded, widener->effects->assigned);
}

/* For arithmetic that C would wrap to its type. */
static Expr *assumed_in_range(Widener *widener, Expr *expr)
{
    if (!widener->rules->may_require || (expr->type->bytes < (int)sizeof(int) && !widener->starts_loop) ||
        depends_on_data(widener, expr))
        return expr_as_index(expr);
    const char *reason = g_intern_string(ir_format(widener->ir, "'%s' wraps around", describe_expr(expr)));
    if (widener->rules->wrapping && g_hash_table_contains(widener->rules->wrapping, reason))
        return expr_as_index(expr);
    Expr *value = expr_collected(congruent(widener, expr));
    Stmt *requirements = stmt_append(widener->out, stmt_if(widener->guard, NULL, NULL))->body;
    stmt_append(requirements,
                require_not_negative(expr_subtract(value, expr_index(widener->ir, type_min(expr->type))), reason));
    stmt_append(requirements,
                require_not_negative(expr_subtract(expr_index(widener->ir, type_max(expr->type)), value), reason));
    return value;
}

static Expr *value_of_variable(Widener *widener, Expr *expr)
{
    Expr *known = g_hash_table_lookup(widener->values, expr->variable);
    Expr *value = g_hash_table_lookup(widener->effects->definitions, expr->variable);
    if (known || !value)
        return known ? known : expr_as_index(expr);
    guint requirements = widener->out->statements->len;
    Expr *fixed = expr_contains(value, EXPR_ACCESS) && widener->rules->loads_fixed
                      ? effects_outside_form(widener->effects, value)
                      : NULL;
    bool movable = !expr_may_trap(value) && !expr_uses_any(value, widener->effects->assigned);
    if (fixed)
        known = exact(widener, fixed);
    else if (!movable)
        known = expr_as_index(expr);
    else if (expr->variable->fits && is_integer_conversion(value))
        known = exact(widener, value->operands[0]);
    else if (is_ring_operation(value) || is_integer_conversion(value) || value->count == 0)
        known = exact(widener, value);
    else
        known = expr_as_index((fixed = effects_outside_form(widener->effects, value)) ? fixed : expr);
    known = expr_collected(known);
    if (!expr_is_small(known))
        known = expr_as_index(expr);
    /* What was required holds here, not at the next use. */
    if (requirements == widener->out->statements->len)
        g_hash_table_insert(widener->values, expr->variable, known);
    return known;
}

/* The comparisons of a check are widened too, so that what its two sides share cancels. */
static Expr *widen_comparisons(Widener *widener, Expr *condition)
{
    if (condition->kind != EXPR_BINARY)
        return condition;
    Expr *left = condition->operands[0], *right = condition->operands[1];
    if (left->type == type_index(widener->ir))
        return expr_binary(condition->op, expr_collected(exact(widener, left)), expr_collected(exact(widener, right)));
    if (left->type->kind != TYPE_BOOL)
        return condition;
    return expr_binary(condition->op, widen_comparisons(widener, left), widen_comparisons(widener, right));
}

/* A sum, or so many rows of a constant length. Other arithmetic on data, such as a hash's, may well overflow. */
static bool is_offset(const Expr *expr)
{
    for (int i = 0; expr_is_binary(expr, OP_MULTIPLY) && i < 2; i++)
        if (expr->operands[i]->kind == EXPR_INTEGER && (uint64_t)expr->operands[i]->integer <= UINT16_MAX)
            return true;
    return expr_is_binary(expr, OP_ADD);
}

static Expr *exact(Widener *widener, Expr *expr)
{
    if (expr->type->kind != TYPE_INTEGER || expr->type->bytes > 8)
        return expr_as_index(expr);
    if (expr->kind == EXPR_CHECKED) {
        Expr *operands[expr->count];
        for (int i = 0; i < expr->count; i++)
            operands[i] = i == 1 ? widen_comparisons(widener, expr->operands[i]) : expr->operands[i];
        return expr_with_operands(expr, operands);
    }
    if (expr->kind == EXPR_VARIABLE)
        return value_of_variable(widener, expr);
    if (is_integer_conversion(expr) && (expr->type->bytes == 8 || type_contains(expr->type, expr->operands[0]->type)))
        return exact(widener, expr->operands[0]);
    if (is_ring_operation(expr) && expr->type->is_signed) {
        /* It does not overflow in the source, so its operands' exact values give its own. */
        return ring_operation(widener, expr, exact);
    }
    if (is_ring_operation(expr) && expr->type->bytes == 8)
        return depends_on_data(widener, expr) && !is_offset(expr) ? expr_as_index(expr) : congruent(widener, expr);
    if (is_ring_operation(expr) || is_integer_conversion(expr))
        return assumed_in_range(widener, expr);
    if (expr->type == type_index(widener->ir) && expr->kind == EXPR_BINARY && expr->op >= OP_FLOOR_DIVIDE &&
        expr->op <= OP_MAX)
        return expr_binary(expr->op, expr_collected(exact(widener, expr->operands[0])),
                           expr_collected(exact(widener, expr->operands[1])));
    Expr *fixed = expr_may_trap(expr) ? NULL : effects_outside_form(widener->effects, expr);
    return expr_as_index(fixed && !expr_contains(fixed, EXPR_ACCESS) ? fixed : expr);
}

static Expr *widen(Widener *widener, Expr *index)
{
    return expr_collected(exact(widener, index));
}

static Expr *widen_subscripts(Widener *widener, Expr *expr)
{
    if (!expr_contains(expr, EXPR_ACCESS))
        return expr;
    bool lazy = expr->kind == EXPR_SELECT || expr_is_binary(expr, OP_AND) || expr_is_binary(expr, OP_OR);
    Expr *operands[expr->count], *guard = widener->guard;
    for (int i = 0; i < expr->count; i++) {
        if (lazy && i > 0)
            widener->guard =
                expr_and(guard, i == 2 || expr_is_binary(expr, OP_OR) ? expr_not(operands[0]) : operands[0]);
        operands[i] = widen_subscripts(widener, expr->operands[i]);
        if (expr->kind == EXPR_ACCESS && i > 0)
            operands[i] = widen(widener, operands[i]);
    }
    widener->guard = guard;
    return expr_with_operands(expr, operands);
}

static void widen_block(Widener *widener, Stmt *block)
{
    GPtrArray *statements = block->statements;
    block->statements = ir_list(widener->ir);
    FOR_EACH (Stmt, stmt, statements) {
        IndexRules strict = *widener->rules;
        const IndexRules *rules = widener->rules;
        /* The header of any other loop is evaluated again and again, where no requirement can stand. */
        strict.may_require = false;
        widener->rules = stmt_is_loop(stmt) && !stmt->canonical ? &strict : rules;
        widener->out = block;
        FOR_EACH_SLOT (slot, stmt)
            *slot = widen_subscripts(widener, *slot);
        if (stmt->canonical) {
            widener->starts_loop = true;
            stmt->value = widen(widener, stmt->value);
            widener->starts_loop = false;
            stmt->limit = widen(widener, stmt->limit);
        } else if (stmt->kind == STMT_REQUIRE && stmt->value->kind == EXPR_BINARY) {
            stmt->value = require_not_negative(widen(widener, stmt->value->operands[0]), NULL)->value;
        }
        widener->rules = rules;
        stmt_append(block, stmt);
        FOR_EACH_BLOCK (inner, stmt)
            widen_block(widener, inner);
    }
}

Expr *widened_index(Effects *effects, Expr *integer)
{
    Ir *ir = effects->ir;
    return widen(&(Widener){ir, &(IndexRules){0}, effects, ir_table(ir), stmt_block(ir), expr_bool(ir, true), false},
                 integer);
}

void widen_indices(Ir *ir, Stmt *block, const IndexRules *rules)
{
    take_snapshots(ir, block);
    widen_block(&(Widener){ir, rules, effects_of(ir, block, block), ir_table(ir), NULL, expr_bool(ir, true), false},
                block);
}
