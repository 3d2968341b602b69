/* Places in memory. */
#include "aecute/ir/place.h"

Place place_of(const Expr *access_or_address)
{
    const Layout *layout = access_or_address->layout;
    Expr *const *operand = access_or_address->operands;
    Place place = {.base = *operand++,
                   .rank = layout->rank,
                   .offset = layout->offset,
                   .origin = layout->origin,
                   .array = layout->array};
    for (int d = 0; d < place.rank; d++, operand += 3)
        place.subscripts[d] = (Subscript){operand[0], operand[1], operand[2], layout->bytes[d]};
    for (int d = 0; d <= place.rank; d++)
        place.members[d] = layout->members[d];
    return place;
}

static void append_member(Place *place, const char *member)
{
    const char **last = &place->members[place->rank];
    if (member)
        *last = *last ? ir_format(place->base->type->ir, "%s%s", *last, member) : member;
}

static bool same_stride(const Subscript *a, const Subscript *b)
{
    return a->bytes == b->bytes && expr_equal(a->pitch, b->pitch);
}

/* `(&outer)[first]...` continues the last subscript of `outer` if it steps through the same elements. */
static bool join(Place *outer, const Place *inner)
{
    if (outer->rank + inner->rank > MAX_RANK)
        return false;
    int d = 0;
    if (inner->rank && !inner->members[0]) {
        const Subscript *first = &inner->subscripts[0];
        Subscript *last = outer->rank && !outer->members[outer->rank] ? &outer->subscripts[outer->rank - 1] : NULL;
        if (last && same_stride(last, first)) {
            last->index = expr_add(last->index, first->index);
            d = 1;
        } else if (expr_is_integer(first->index, 0) && (inner->rank == 1 || inner->members[1])) {
            d = 1;
        }
    }
    for (; d < inner->rank; d++) {
        append_member(outer, inner->members[d]);
        outer->subscripts[outer->rank++] = inner->subscripts[d];
        outer->members[outer->rank] = NULL;
    }
    append_member(outer, inner->members[inner->rank]);
    outer->offset += inner->offset;
    outer->origin = inner->origin;
    outer->array = inner->array;
    return true;
}

static Expr *place_node(ExprKind kind, const Type *type, const Place *place)
{
    if (place->base->kind == EXPR_ADDRESS) {
        Place joined = place_of(place->base);
        if (join(&joined, place))
            return place_node(kind, type, &joined);
    }
    Layout *layout = IR_NEW(type->ir, Layout, .rank = place->rank, .offset = place->offset, .array = place->array,
                            .origin = place->origin ? place->origin : ir_next_id(type->ir));
    Expr *operands[1 + 3 * MAX_RANK] = {place->base};
    int count = 1;
    for (int d = 0; d < place->rank; d++) {
        const Subscript *subscript = &place->subscripts[d];
        operands[count++] = subscript->index;
        operands[count++] = subscript->pitch;
        operands[count++] = subscript->extent;
        layout->bytes[d] = subscript->bytes;
    }
    for (int d = 0; d <= place->rank; d++)
        layout->members[d] = place->members[d];
    return expr_node((Expr){kind, type, .count = count, .operands = operands, .layout = layout});
}

Expr *expr_access(const Type *type, const Place *place)
{
    return place_node(EXPR_ACCESS, type, place);
}

Expr *expr_address(const Place *place)
{
    return place_node(EXPR_ADDRESS, type_pointer(place->base->type->ir), place);
}

Expr *expr_element(const Type *type, Expr *base, Expr *index)
{
    Subscript subscript = {expr_as_index(index), expr_index(type->ir, 1), expr_index(type->ir, 0), type->bytes};
    return expr_access(type, &(Place){.base = base, .rank = 1, .subscripts = {subscript}});
}

Expr *subscript_stride(const Subscript *subscript)
{
    return expr_multiply(subscript->pitch, expr_index(subscript->pitch->type->ir, subscript->bytes));
}

Expr *place_byte_offset(const Place *place)
{
    Expr *sum = expr_index(place->base->type->ir, 0);
    for (int d = 0; d < place->rank; d++)
        sum = expr_add(sum, expr_multiply(place->subscripts[d].index, subscript_stride(&place->subscripts[d])));
    return expr_plus(sum, place->offset);
}
