/* Gives the core of a batch 16-bit integers for its words, where batch_ranges.c allows it. */
#include "aecute/ir/walk.h"
#include "backends/common/batch_parts.h"

/* No bound of the guard comes near this. */
enum { LEAST_SENTINEL = 1 << 20 };

typedef struct {
    Batch *halved;
    Varying varying;
} Halver;

bool is_word(const Type *type)
{
    return type->kind == TYPE_INTEGER && type->bytes == 4;
}

bool is_sentinel(const Expr *expr)
{
    return expr->kind == EXPR_INTEGER && is_word(expr->type) && ABS((int64_t)(int32_t)expr->integer) >= LEAST_SENTINEL;
}

static const Type *half_of(const Type *type)
{
    return is_word(type) ? type_integer(type->ir, 2, type->is_signed) : type;
}

static int64_t stand_in_for(const Expr *sentinel)
{
    return (int32_t)sentinel->integer < 0 ? -SENTINEL_AT : SENTINEL_AT;
}

Expr *batch_held(const Batch *batch, Expr *value)
{
    return batch->has_half_words ? expr_convert(half_of(value->type), value) : value;
}

Expr *batch_restored(const Batch *batch, Expr *held, const Type *type)
{
    if (held->type == type)
        return held;
    Ir *ir = batch->ir;
    Expr *value = expr_as_index(expr_convert(type_integer(ir, 2, true), held));
    if (!batch->sentinel)
        return expr_convert(type, value);
    int64_t stand_in = stand_in_for(batch->sentinel);
    Expr *is_far = expr_binary(stand_in < 0 ? OP_LESS : OP_GREATER, value,
                               expr_index(ir, stand_in < 0 ? -SENTINEL_REACH : SENTINEL_REACH));
    return expr_convert(
        type, expr_select(is_far, expr_add(value, expr_index(ir, batch->sentinel->integer - stand_in)), value));
}

static Expr *halved(const Halver *halver, Expr *expr);

/* A subscript needs the word's own value. */
static Expr *with_halved_subscripts(const Halver *halver, Expr *expr)
{
    if (!expr->count)
        return expr;
    Expr *operands[expr->count];
    for (int i = 0; i < expr->count; i++) {
        Expr *operand = expr->operands[i];
        operands[i] = is_word(operand->type) && expr_varies(&halver->varying, operand)
                          ? expr_convert(operand->type, expr_convert(type_integer(halver->halved->ir, 2, true),
                                                                     halved(halver, operand)))
                          : with_halved_subscripts(halver, operand);
    }
    const Buffer *buffer = buffer_of(halver->halved, expr);
    expr = expr_with_operands(expr, operands);
    return buffer ? buffer_element(halver->halved, buffer, place_of(expr).subscripts[0].index) : expr;
}

static Expr *halved(const Halver *halver, Expr *expr)
{
    const Type *type = half_of(expr->type);
    if (is_sentinel(expr))
        return expr_integer(type, stand_in_for(expr));
    bool has_sentinel = false;
    FOR_EACH_PART (part, expr)
        has_sentinel |= is_sentinel(part) && type != expr->type;
    if (!expr_varies(&halver->varying, expr) && !(has_sentinel && halver->halved->sentinel))
        return expr_convert(type, expr);
    if (expr->kind == EXPR_VARIABLE) {
        if (type != expr->type && !g_hash_table_contains(halver->halved->halves, expr->variable))
            g_hash_table_insert(halver->halved->halves, expr->variable, variable_new(type, expr->variable->name));
        return type == expr->type ? expr : expr_variable(g_hash_table_lookup(halver->halved->halves, expr->variable));
    }
    if (expr->kind == EXPR_ACCESS)
        return with_halved_subscripts(halver, expr);
    if (expr->kind == EXPR_CONVERT)
        return expr_convert(type, halved(halver, expr->operands[0]));
    Expr *operands[expr->count], node = *expr;
    for (int i = 0; i < expr->count; i++)
        operands[i] = halved(halver, expr->operands[i]);
    node.type = type;
    node.operands = operands;
    return expr_node(node);
}

Batch *in_half_words(const Batch *batch, Expr *sentinel)
{
    Ir *ir = batch->ir;
    Batch *copy = ir_copy(ir, batch, sizeof *batch);
    copy->has_half_words = true;
    copy->sentinel = sentinel;
    copy->halves = ir_table(ir);
    copy->buffers = ir_list(ir);
    FOR_EACH (Buffer, buffer, batch->buffers) {
        Buffer *half = ir_copy(ir, buffer, sizeof *buffer);
        half->element = half_of(buffer->element);
        g_ptr_array_add(copy->buffers, half);
    }
    Halver halver = {copy, batch_varying(batch)};
    copy->core = stmt_duplicate(ir, batch->core);
    FOR_EACH_STMT (stmt, copy->core) {
        bool is_uniform = stmt->kind == STMT_DECLARE && !variable_varies(&halver.varying, stmt->variable);
        if (stmt->kind == STMT_FOR || is_uniform)
            continue;
        if (stmt->kind == STMT_DECLARE)
            stmt->variable = halved(&halver, expr_variable(stmt->variable))->variable;
        FOR_EACH_SLOT (slot, stmt)
            *slot = halved(&halver, *slot);
    }
    return copy;
}
