/* Compares an array's box with the AE_SHAPE of its pointer. */
#include "aecute/plan/promises.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"

static Expr *last_of_span(Expr *expr, void *unused)
{
    (void)unused;
    return expr->kind == EXPR_SPAN && expr->count ? expr->operands[1] : expr;
}

/* Where the shape's last element ends, in bytes from the base; NULL if that can be said only on entry. */
static Expr *shape_end(Effects *kernel, Expr *shape)
{
    Place place = place_of(shape);
    Expr *end = expr_plus(expr_rewrite(place_byte_offset(&place), last_of_span, NULL), shape->type->bytes);
    end = effects_outside_form(kernel, end);
    return end && !expr_contains(end, EXPR_SPAN) && !expr_contains(end, EXPR_ACCESS) ? expr_speculated(end) : NULL;
}

static Expr *lies_below(const Array *array, Expr *end)
{
    Ir *ir = end->type->ir;
    Expr *lowest = expr_index(ir, array->offset), *highest = lowest, *fits = expr_bool(ir, true);
    for (int d = 0; d < array->rank; d++) {
        Expr *first = expr_variable(array->first[d]), *last = expr_variable(array->last[d]), *zero = expr_index(ir, 0);
        /* In this order, so that no product overflows. */
        fits = expr_and(fits, expr_binary(OP_GREATER, array->strides[d], zero));
        fits =
            expr_and(fits, expr_and(expr_binary(OP_LESS_EQUAL, zero, first), expr_binary(OP_LESS_EQUAL, first, last)));
        fits = expr_and(fits, expr_binary(OP_LESS_EQUAL, last, expr_binary(OP_DIVIDE, end, array->strides[d])));
        lowest = expr_add(lowest, expr_multiply(first, array->strides[d]));
        highest = expr_add(highest, expr_multiply(last, array->strides[d]));
    }
    fits = expr_and(fits, expr_binary(OP_GREATER_EQUAL, lowest, expr_index(ir, 0)));
    return expr_and(fits, expr_binary(OP_LESS_EQUAL, expr_plus(highest, array->element->bytes), end));
}

Expr *box_is_promised(Ir *ir, const Plan *plan, const Array *array)
{
    const Stmt *body = plan->kernel->body;
    Effects *kernel = effects_of(ir, body, body);
    if (!array->base || expr_uses_any(array->base, kernel->changed))
        return expr_bool(ir, false);
    FOR_EACH_STMT (stmt, body) {
        if (!stmt_is_annotation(stmt, ANNOTATION_SHAPE))
            continue;
        FOR_EACH (Expr, shape, stmt->arguments) {
            Place place = place_of(shape);
            if (!expr_equal(place.base, array->base) || place.offset != array->offset)
                continue;
            Expr *end = shape_end(kernel, shape);
            /* Otherwise the box has been cut to the shape, if its dimensions are the shape's. */
            return end ? lies_below(array, end) : expr_bool(ir, array->exists && place.rank == array->rank);
        }
    }
    return expr_bool(ir, false);
}
