/* The operations that only vector code has, and the steps of linear subscripts. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_tidy.h"

#include <string.h>

static const char *const op_names[] = {
    [VECTOR_SPLAT] = "ae_splat",       [VECTOR_OFFSETS] = "ae_offsets",
    [VECTOR_ANY] = "ae_any",           [VECTOR_LOAD] = "ae_load",
    [VECTOR_STORE] = "ae_store",       [VECTOR_EACH] = "ae_each",
    [VECTOR_SCATTER] = "ae_scatter",   [VECTOR_LANE] = "ae_lane",
    [VECTOR_PICK] = "ae_pick",         [VECTOR_EXTRACT] = "ae_extract",
    [VECTOR_QUOTIENT] = "ae_quotient", [VECTOR_STREAM] = "ae_stream",
    [VECTOR_PREFETCH] = "ae_prefetch", [VECTOR_KEEP] = "ae_keep",
    [VECTOR_RARELY] = "ae_rarely",     [VECTOR_SHAPE] = "ae_shape",
    [VECTOR_SHUFFLE] = "ae_shuffle",   [VECTOR_ADD_UP] = "ae_add_up",
    [VECTOR_TURN_IN] = "ae_turn_in",   [VECTOR_TURN_OUT] = "ae_turn_out",
    [VECTOR_TOTAL] = "ae_total",       [VECTOR_HIGH_PRODUCT] = "ae_high_product",
};

VectorOp vector_op(const Expr *expr)
{
    if (expr->kind == EXPR_CALL)
        for (size_t op = VECTOR_NONE + 1; op < G_N_ELEMENTS(op_names); op++)
            if (strcmp(expr->function, op_names[op]) == 0)
                return (VectorOp)op;
    return VECTOR_NONE;
}

Expr *vector_call(VectorOp op, const Type *type, int count, Expr *const *operands)
{
    return expr_call(type, op_names[op], count, operands);
}

Expr *vector_splat(Expr *scalar)
{
    return vector_call(VECTOR_SPLAT, type_vector(scalar->type), 1, &scalar);
}

Expr *vector_offsets(const Type *lane, int axis)
{
    return vector_call(VECTOR_OFFSETS, type_vector(lane), 1, (Expr *[]){expr_index(lane->ir, axis)});
}

Expr *vector_all(Ir *ir)
{
    return vector_splat(expr_bool(ir, true));
}

bool vector_is_all(const Expr *mask)
{
    return vector_op(mask) == VECTOR_SPLAT && expr_is_integer(mask->operands[0], true);
}

bool expr_is_lazy(const Expr *expr)
{
    return expr->kind == EXPR_SELECT || expr_is_binary(expr, OP_AND) || expr_is_binary(expr, OP_OR);
}

Expr *any_lane_goes_on(const Stmt *loop)
{
    Expr *test = loop->stop && loop->stop->kind == EXPR_UNARY ? loop->stop->operands[0] : loop->value;
    return stmt_is_loop(loop) && vector_op(test) == VECTOR_ANY ? test : NULL;
}

bool stmt_is_scatter(const Stmt *stmt)
{
    return stmt->kind == STMT_EVALUATE && vector_op(stmt->value) == VECTOR_SCATTER;
}

Expr *vector_stored(const Stmt *stmt)
{
    if (stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_ACCESS)
        return stmt->target;
    if (stmt->kind != STMT_EVALUATE)
        return NULL;
    VectorOp op = vector_op(stmt->value);
    return op == VECTOR_STORE || op == VECTOR_STREAM || op == VECTOR_SCATTER ? stmt->value->operands[1] : NULL;
}

Expr *index_step(Expr *index, const Variable *counter)
{
    return expr_uses(index, counter) ? expr_slope(index, (Variable *)counter) : expr_index(index->type->ir, 0);
}

Expr *access_step(const Expr *access, const Variable *counter)
{
    Place place = place_of(access);
    return expr_uses(place.base, counter) ? NULL : index_step(place_byte_offset(&place), counter);
}

const Expr *access_distance(const Expr *from, const Expr *to)
{
    Place a = place_of(from), b = place_of(to);
    const Expr *bytes =
        expr_equal(a.base, b.base) ? expr_collected(expr_subtract(place_byte_offset(&b), place_byte_offset(&a))) : NULL;
    return bytes && bytes->kind == EXPR_INTEGER ? bytes : NULL;
}

bool has_known_address(const Expr *access, GHashTable *changed)
{
    for (int i = 0; i < access->count; i++)
        if (expr_may_trap(access->operands[i]) || expr_uses_any(access->operands[i], changed))
            return false;
    return true;
}

bool lie_in_step(const Expr *operation, const Expr *other, int64_t *elements)
{
    const Expr *distance = access_distance(operation->operands[1], other->operands[1]);
    int bytes = operation->operands[1]->type->bytes;
    if (!distance || distance->integer % bytes || !expr_equal(movement_step(operation), movement_step(other)) ||
        operation->operands[1]->type != other->operands[1]->type)
        return false;
    *elements = distance->integer / bytes;
    return true;
}

int64_t index_constant(Expr *index)
{
    const Polynomial *sum = polynomial_of(ring_new(index->type->ir), index);
    return sum->count && sum->terms[sum->count - 1].degree == 0 ? sum->terms[sum->count - 1].coefficient : 0;
}
