/* Bounds the integers of a batch's core. Those of a recurrence are compared, chosen, and moved by bounded amounts, so
 * none exceeds the greatest that enters plus one such move for each step of the longest chain. */
#include "aecute/ir/walk.h"
#include "backends/common/batch_parts.h"

#include <string.h>

/* Indices, or NULL. A value is within `size` of 0, or within `drift` of one that an earlier step left. */
typedef struct {
    Expr *size, *drift;
} Bound;

typedef struct {
    Batch *batch;
    Varying varying;
    GHashTable *definitions;
    GHashTable *bounds; /* from variables, and buffers' bases, to their Bound in the step at hand */
    Expr *size, *drift; /* the greatest so far */
    Expr *sentinel;
    bool reinterprets; /* a conversion would show that the sentinel has another value */
    bool failed;
} Bounder;

static Expr *number(const Bounder *bounder, int64_t value)
{
    return expr_index(bounder->batch->ir, value);
}

/* Any value that is too large will do for another, and then no product overflows. */
static Expr *capped(Expr *value)
{
    return expr_binary(OP_MIN, value, expr_index(value->type->ir, UINT16_MAX));
}

static Expr *magnitude(const Bounder *bounder, Expr *value)
{
    if (value->kind == EXPR_INTEGER)
        return capped(number(bounder, ABS(is_word(value->type) ? (int32_t)value->integer : value->integer)));
    value = expr_as_index(value);
    return expr_call(value->type, "llabs", 1, &value);
}

static bool covers(const Expr *bound, const Expr *term)
{
    if (expr_is_binary(bound, OP_MAX))
        return covers(bound->operands[0], term) || covers(bound->operands[1], term);
    return expr_equal(bound, term) || expr_is_integer(term, 0) ||
           (bound->kind == EXPR_INTEGER && term->kind == EXPR_INTEGER && bound->integer >= term->integer);
}

static Expr *greater(Expr *a, Expr *b)
{
    if (!a || !b)
        return a ? a : b;
    if (expr_is_binary(b, OP_MAX))
        return greater(greater(a, b->operands[0]), b->operands[1]);
    return covers(a, b) ? a : covers(b, a) ? b : expr_binary(OP_MAX, a, b);
}

static Expr *sum(Expr *a, Expr *b)
{
    return a && b ? expr_add(a, b) : NULL;
}

static Bound fail(Bounder *bounder)
{
    bounder->failed = true;
    return (Bound){number(bounder, 0), NULL};
}

static Expr *size_over_lanes(Bounder *bounder, Expr *fixed)
{
    if (!expr_uses_any(fixed, bounder->batch->opened))
        return magnitude(bounder, expr_speculated(fixed));
    const Spread *spread = batch_spread(bounder->batch, expr_as_index(expr_speculated(fixed)));
    return greater(magnitude(bounder, expr_variable(spread->least)), magnitude(bounder, expr_variable(spread->most)));
}

static Bound either(Bound a, Bound b)
{
    return (Bound){greater(a.size, b.size), greater(a.drift, b.drift)};
}

static Bound held_by(const Bounder *bounder, const Variable *holder)
{
    const Bound *bound = g_hash_table_lookup(bounder->bounds, holder);
    return bound ? *bound : (Bound){NULL, number(bounder, 0)};
}

static Bound bound_of(Bounder *bounder, Expr *expr);

static void bound_subscripts(Bounder *bounder, const Expr *access)
{
    for (int i = 0; i < access->count; i++) {
        Expr *operand = access->operands[i];
        if (is_word(operand->type) && expr_varies(&bounder->varying, operand))
            bound_of(bounder, operand);
        else
            bound_subscripts(bounder, operand);
    }
}

static Bound binary_bound(Bounder *bounder, const Expr *expr)
{
    Bound a = bound_of(bounder, expr->operands[0]), b = bound_of(bounder, expr->operands[1]);
    if (expr->type->kind == TYPE_BOOL)
        return (Bound){number(bounder, 1), NULL};
    if (expr->op == OP_MIN || expr->op == OP_MAX)
        return either(a, b);
    if ((expr->op == OP_ADD && !(a.drift && b.drift)) || (expr->op == OP_SUBTRACT && !b.drift))
        return (Bound){sum(a.size, b.size), a.drift ? sum(a.drift, b.size) : sum(b.drift, a.size)};
    if (a.drift || b.drift)
        return fail(bounder);
    if (expr->op == OP_MULTIPLY)
        return (Bound){expr_multiply(capped(a.size), capped(b.size)), NULL};
    Expr *both = sum(sum(a.size, b.size), number(bounder, 1));
    return expr->op >= OP_BIT_AND && expr->op <= OP_BIT_XOR ? (Bound){sum(both, both), NULL} : fail(bounder);
}

static Bound leaf_bound(Bounder *bounder, Expr *expr)
{
    const Buffer *buffer = buffer_of(bounder->batch, expr);
    bound_subscripts(bounder, expr);
    if (expr->type->bytes == 1)
        return (Bound){number(bounder, UINT8_MAX), NULL};
    if (expr->kind == EXPR_VARIABLE)
        return held_by(bounder, expr->variable);
    return buffer && buffer->object ? held_by(bounder, buffer->base) : fail(bounder);
}

static Bound converted_bound(Bounder *bounder, const Type *to, const Type *from, Bound operand)
{
    bounder->reinterprets |= operand.drift && (to->bytes < from->bytes || to->is_signed != from->is_signed);
    if (to->bytes == 1)
        return (Bound){number(bounder, UINT8_MAX), NULL};
    /* A small negative number is a large one in an unsigned short. */
    return to->bytes == 2 && !to->is_signed ? fail(bounder) : operand;
}

static Bound opened_bound(Bounder *bounder, Expr *expr)
{
    Expr **operands = expr->operands;
    if (expr->kind == EXPR_VARIABLE || expr->kind == EXPR_ACCESS)
        return leaf_bound(bounder, expr);
    if (expr->kind == EXPR_BINARY)
        return binary_bound(bounder, expr);
    if (expr->kind == EXPR_SELECT) {
        bound_of(bounder, operands[0]);
        Bound then = bound_of(bounder, operands[1]);
        return either(then, bound_of(bounder, operands[2]));
    }
    if (expr->count != 1 || (expr->kind == EXPR_CALL && strcmp(expr->function, "abs") != 0))
        return fail(bounder);
    Bound operand = bound_of(bounder, operands[0]);
    if (expr->type->kind == TYPE_BOOL)
        return (Bound){number(bounder, 1), NULL};
    if (expr->kind == EXPR_CONVERT)
        return converted_bound(bounder, expr->type, operands[0]->type, operand);
    return operand.drift ? fail(bounder) : (Bound){sum(operand.size, number(bounder, 1)), NULL};
}

static Bound bound_of(Bounder *bounder, Expr *expr)
{
    Batch *batch = bounder->batch;
    bool varies = expr_varies(&bounder->varying, expr);
    if (!varies && expr->type->kind == TYPE_BOOL)
        return (Bound){number(bounder, 1), NULL};
    if (bounder->failed || !type_is_integral(expr->type) || (varies && expr->type->bytes > 4))
        return fail(bounder);
    Bound bound;
    Expr *fixed = batch_fixed(batch, expr);
    if (is_sentinel(expr)) {
        bounder->failed |= bounder->sentinel && !expr_equal(bounder->sentinel, expr);
        bounder->sentinel = expr;
        bound = (Bound){NULL, number(bounder, 0)};
    } else if (fixed && (!varies || expr->kind == EXPR_VARIABLE)) {
        bound = (Bound){size_over_lanes(bounder, fixed), NULL};
    } else if (!varies && expr->kind == EXPR_VARIABLE && !g_hash_table_contains(bounder->bounds, expr->variable)) {
        Expr *value = g_hash_table_lookup(bounder->definitions, expr->variable);
        bound = value && !is_sentinel(value) ? bound_of(bounder, value) : fail(bounder);
    } else {
        bound = opened_bound(bounder, expr);
    }
    bounder->size = greater(bounder->size, bound.size);
    bounder->drift = greater(bounder->drift, bound.drift);
    bounder->failed |= (bound.size && !expr_is_small(bound.size)) || (bound.drift && !expr_is_small(bound.drift));
    return bounder->failed ? fail(bounder) : bound;
}

static void hold(Bounder *bounder, Variable *holder, Bound bound)
{
    g_hash_table_insert(bounder->bounds, holder, ir_copy(bounder->batch->ir, &bound, sizeof bound));
}

/* A step ends wherever a loop begins, turns or ends. What it may have changed is then some earlier step's value. */
static void end_step(Bounder *bounder, const Stmt *loop)
{
    FOR_EACH (Variable, variable, stmt_assigned_variables(bounder->batch->ir, loop))
        g_hash_table_remove(bounder->bounds, variable);
    FOR_EACH (Buffer, buffer, bounder->batch->buffers)
        g_hash_table_remove(bounder->bounds, buffer->base);
}

static void bound_block(Bounder *bounder, const Stmt *block)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        const Buffer *buffer = stmt->target ? buffer_of(bounder->batch, stmt->target) : NULL;
        Variable *holder = buffer ? buffer->base : stmt_defined(stmt);
        if (stmt->kind == STMT_FOR) {
            Bound first = bound_of(bounder, stmt->value);
            hold(bounder, stmt->variable, either(first, bound_of(bounder, stmt->limit)));
            end_step(bounder, stmt);
            bound_block(bounder, stmt->body);
            end_step(bounder, stmt);
        } else if (stmt->kind == STMT_IF) {
            bound_of(bounder, stmt->value);
            bound_block(bounder, stmt->body);
            bound_block(bounder, stmt->otherwise);
        } else if (holder && (buffer || variable_varies(&bounder->varying, holder))) {
            if (buffer)
                bound_subscripts(bounder, stmt->target);
            Bound bound = stmt->value ? bound_of(bounder, stmt->value) : (Bound){number(bounder, 0), NULL};
            hold(bounder, holder, stmt->kind == STMT_DECLARE ? bound : either(held_by(bounder, holder), bound));
        }
    }
}

Expr *fits_half_words(Batch *batch, Expr **sentinel)
{
    Ir *ir = batch->ir;
    Bounder bounder = {batch, batch_varying(batch), effects_of(ir, batch->core, batch->core)->definitions,
                       .bounds = ir_table(ir)};
    bounder.size = bounder.drift = number(&bounder, 0);
    FOR_EACH (Variable, variable, stmt_free_variables(ir, batch->core))
        if (g_hash_table_contains(batch->opened, variable) &&
            g_hash_table_contains(batch->effects->assigned, variable)) {
            bounder.failed |= !type_is_integral(variable->type) || variable->type->bytes > 4;
            if (!bounder.failed)
                bounder.size = greater(bounder.size, size_over_lanes(&bounder, expr_variable(variable)));
        }
    bound_block(&bounder, batch->core);
    FOR_EACH_STMT (stmt, batch->closing)
        bounder.failed |= stmt->target && buffer_of(batch, stmt->target) && is_word(stmt->target->type);
    if (bounder.failed || (bounder.sentinel && bounder.reinterprets))
        return NULL;
    *sentinel = bounder.sentinel;
    Expr *steps = longest_chain(batch),
         *room = expr_subtract(number(&bounder, bounder.sentinel ? SENTINEL_REACH : INT16_MAX), bounder.size);
    return expr_binary(OP_LESS_EQUAL, expr_multiply(expr_convert(steps->type, bounder.drift), steps),
                       expr_convert(steps->type, room));
}
