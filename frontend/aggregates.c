/* Copies and clears structs and arrays, one scalar at a time. */
#include "frontend/lowering.h"

enum { MAX_UNROLLED_ELEMENTS = 16, MAX_UNROLLED_BYTES = 128 };

static void copy_element(Lowering *l, Location target, const Location *source, Expr *filler, Expr *index)
{
    Location element = location_element(l, target, index);
    if (source) {
        Location from = location_element(l, *source, index);
        copy_object(l, element, &from);
    } else if (filler && element.type->kind == C_ARRAY) {
        copy_elements(l, element, NULL, filler, array_extent(l, element.type, element.source), false);
    } else if (filler) {
        store(l, element, filler);
    } else {
        copy_object(l, element, NULL);
    }
}

void copy_elements(Lowering *l, Location target, const Location *source, Expr *filler, Expr *count, bool backward)
{
    const CType *element = target.type->inner;
    bool is_short = count->kind == EXPR_INTEGER && count->integer <= MAX_UNROLLED_ELEMENTS && !element->is_variable &&
                    (count->integer <= 1 || count->integer * element->bytes <= MAX_UNROLLED_BYTES);
    if (is_short) {
        for (int64_t i = 0; i < count->integer; i++)
            copy_element(l, target, source, filler, expr_index(l->ir, backward ? count->integer - 1 - i : i));
        return;
    }
    Variable *counter = variable_new(type_index(l->ir), "element");
    Expr *index = expr_variable(counter);
    Stmt *outer = open_block(l);
    copy_element(l, target, source, filler, backward ? expr_subtract(expr_plus(count, -1), index) : index);
    Stmt *body = close_block(l, outer);
    emit(l, stmt_for(counter, expr_index(l->ir, 0), count, body));
}

static void copy_as_array(Lowering *l, Location target, const Location *source, const Type *scalar, int64_t count)
{
    Location from = location_as_array(source ? *source : target, scalar, count);
    copy_object(l, location_as_array(target, scalar, count), source ? &from : NULL);
}

/* Whichever member is in use, a union is its bytes. */
static void copy_union(Lowering *l, Location target, const Location *source)
{
    const Type *unit = c_type_element(target.type);
    if (!unit || target.type->bytes % unit->bytes)
        unit = type_integer(l->ir, MIN(target.type->alignment, (int)sizeof(int64_t)), false);
    copy_as_array(l, target, source, unit, target.type->bytes / unit->bytes);
}

static void copy_members(Lowering *l, Location target, const Location *source)
{
    int64_t copied = 0; /* the bytes before this one hold no bit-field that is still to be copied */
    FOR_EACH (Field, field, c_type_fields(target.type)) {
        Location to = location_member(l, target, field), from = location_member(l, source ? *source : target, field);
        to.type = from.type = field->type;
        if (!field->width)
            copy_object(l, to, source ? &from : NULL);
        for (int byte = 0; field->width && byte < bit_field_bytes(to); byte++) {
            Location from_byte = bit_field_byte(from, byte);
            if (field->bit_offset / 8 + byte >= copied)
                copy_object(l, bit_field_byte(to, byte), source ? &from_byte : NULL);
            copied = MAX(copied, field->bit_offset / 8 + byte + 1);
        }
    }
}

void copy_object(Lowering *l, Location target, const Location *source)
{
    const CType *type = target.type;
    if (l->abandoned || (source && source->type->kind != type->kind))
        return;
    if (type->is_volatile || (source && source->type->is_volatile))
        load(l, type->is_volatile ? target : *source); /* refuses it */
    else if (type->kind == C_ARRAY)
        copy_elements(l, target, source, NULL, array_extent(l, type, target.source), false);
    else if (type->kind == C_RECORD && type->is_union)
        copy_union(l, target, source);
    else if (type->kind == C_RECORD)
        copy_members(l, target, source);
    else
        store(l, target, source ? load(l, *source) : zero_of(type->scalar));
}
