/* Lays out dense copies, and walks them. */
#include "backends/opencl/dense_copy.h"

#include "backends/common/views.h"

Copy *copy_new(const Array *array, const char *suffix, Expr *const *first, Expr *const *last, Stmt *sizes)
{
    Ir *ir = array->element->ir;
    Array *stand_in = ir_copy(ir, array, sizeof *array);
    stand_in->local = true;
    Copy *copy = IR_NEW(
        ir, Copy, array, stand_in, .elements = expr_index(ir, 1),
        .data = expr_variable(variable_pointer(ir, array->element, ir_format(ir, "%s_%s", array->name, suffix))));
    for (int d = array->rank - 1; d >= 0; d--) {
        Expr *from = expr_variable(array->first[d]), *to = expr_variable(array->last[d]), *zero = expr_index(ir, 0);
        copy->first[d] =
            first ? stmt_let(sizes, ir_format(ir, "%s_from", array->name), expr_binary(OP_MAX, first[d], from)) : from;
        if (last)
            to = stmt_let(sizes, ir_format(ir, "%s_last", array->name), expr_binary(OP_MIN, last[d], to));
        /* The ends of an empty box may be too far apart to subtract. */
        Expr *exists = expr_binary(OP_LESS_EQUAL, copy->first[d], to);
        if (array->base->variable->storage != STORAGE_OBJECT)
            exists = expr_and(expr_convert(type_bool(ir), array->base), exists);
        Expr *count = expr_select(exists, expr_plus(expr_subtract(to, copy->first[d]), 1), zero);
        copy->count[d] = stmt_let(sizes, ir_format(ir, "%s_count", array->name), count);
        copy->pitch[d] = copy->elements;
        copy->elements = expr_multiply(copy->elements, copy->count[d]);
    }
    return copy;
}

Expr *copy_bytes(const Copy *copy)
{
    const Type *element = copy->array->element;
    return expr_multiply(copy->elements, expr_index(element->ir, element->bytes));
}

Expr *copy_element(const Copy *copy, const Expr *access)
{
    Place place = place_of(access), dense = {.base = copy->data, .rank = place.rank, .array = copy->stand_in};
    for (int d = 0; d < place.rank; d++)
        dense.subscripts[d] = (Subscript){expr_subtract(place.subscripts[d].index, copy->first[d]), copy->pitch[d],
                                          expr_index(access->type->ir, 0), access->type->bytes};
    return expr_access(access->type, &dense);
}

/* A copy is small, so it is taken apart in 32 bits, which divide faster. */
Stmt *copy_loop(const Copy *copy, Expr *first, Expr *step, const Expr *example, Expr **element)
{
    Ir *ir = first->type->ir;
    const Type *word = type_integer(ir, 4, false);
    Stmt *loop = strided_for(variable_new(first->type, "element"), first, copy->elements, step, NULL);
    Expr *indices[MAX_RANK], *rest = expr_convert(word, expr_variable(loop->variable));
    for (int d = copy->array->rank - 1; d >= 0; d--) {
        Expr *count = expr_convert(word, copy->count[d]);
        Expr *within = d ? expr_binary(OP_REMAINDER, rest, count) : rest;
        indices[d] = stmt_let(loop->body, "at", expr_add(copy->first[d], expr_as_index(within)));
        rest = expr_binary(OP_DIVIDE, rest, count);
    }
    *element = access_at(example, indices);
    return loop;
}
