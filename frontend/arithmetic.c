/* C's conversions and operators, on values that are already lowered. */
#include "frontend/arithmetic.h"

#include "aecute/ir/walk.h"

#include <string.h>

Expr *zero_of(const Type *type)
{
    return expr_convert(type, expr_integer(type_integer(type->ir, sizeof(int), true), 0));
}

Expr *truth_of(Expr *value)
{
    if (value->kind == EXPR_CONVERT && value->operands[0]->type->kind == TYPE_BOOL)
        value = value->operands[0];
    if (value->type->kind == TYPE_BOOL)
        return value;
    value = promoted(value);
    return expr_binary(OP_NOT_EQUAL, value, zero_of(value->type));
}

/* Whether the value itself is a range of integers; an element that a range selects is not. */
static bool is_span(const Expr *value)
{
    if (value->type != type_index(value->type->ir) || value->kind == EXPR_ACCESS)
        return false;
    for (int i = 0; i < value->count; i++)
        if (is_span(value->operands[i]))
            return true;
    return value->kind == EXPR_SPAN;
}

Expr *converted(const Type *type, Expr *value)
{
    if (type == value->type || (type->kind == TYPE_INTEGER && is_span(value)))
        return value;
    return type->kind == TYPE_BOOL ? truth_of(value) : expr_convert(type, value);
}

Expr *promoted(Expr *value)
{
    bool is_narrow = type_is_integral(value->type) && value->type->bytes < (int)sizeof(int);
    return is_narrow ? expr_convert(type_integer(value->type->ir, sizeof(int), true), value) : value;
}

const Type *complex_part_type(const Type *type)
{
    return type->kind == TYPE_COMPLEX ? type_float(type->ir, type->bytes / 2) : type;
}

Expr *complex_of(const Type *type, Expr *real, Expr *imaginary)
{
    const Type *part = complex_part_type(type);
    return expr_call(type, "complex", 2, (Expr *[]){expr_convert(part, real), expr_convert(part, imaginary)});
}

Expr *math_call(const Type *result, const char *name, int count, Expr *const *arguments)
{
    int bytes = complex_part_type(arguments[0]->type)->bytes;
    const char *suffix = bytes == sizeof(float) ? "f" : bytes == sizeof(double) ? "" : "l";
    return expr_call(result, ir_format(result->ir, "%s%s", name, suffix), count, arguments);
}

static Expr *part_of(Expr *value, bool imaginary)
{
    if (value->type->kind != TYPE_COMPLEX)
        return imaginary ? zero_of(value->type) : value;
    if (value->kind == EXPR_CALL && strcmp(value->function, "complex") == 0)
        return value->operands[imaginary];
    return math_call(complex_part_type(value->type), imaginary ? "cimag" : "creal", 1, &value);
}

Expr *real_part(Expr *value)
{
    return part_of(value, false);
}

Expr *imaginary_part(Expr *value)
{
    return part_of(value, true);
}

/* C does not give the real operand an imaginary part (6.3.1.8), which shows in signed zeros and infinities. */
static Expr *mixed_arithmetic(Op op, Expr *left, Expr *right)
{
    bool left_is_real = left->type->kind != TYPE_COMPLEX;
    const Type *type = left_is_real ? right->type : left->type;
    if (op_is_comparison(op) || (op == OP_DIVIDE && left_is_real))
        return expr_binary(op, expr_convert(type, left), expr_convert(type, right));
    Expr *real = expr_convert(complex_part_type(type), left_is_real ? left : right);
    Expr *other = left_is_real ? right : left, *imaginary = imaginary_part(other);
    if (op == OP_MULTIPLY || op == OP_DIVIDE)
        imaginary = expr_binary(op, imaginary, real);
    else if (op == OP_SUBTRACT && left_is_real)
        imaginary = expr_unary(OP_NEGATE, imaginary);
    return complex_of(type,
                      left_is_real ? expr_binary(op, real, real_part(other)) : expr_binary(op, real_part(other), real),
                      imaginary);
}

Expr *arithmetic(Op op, Expr *left, Expr *right)
{
    if (left->type == right->type || op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT)
        return expr_binary(op, left, right);
    if (left->type->kind == TYPE_COMPLEX || right->type->kind == TYPE_COMPLEX)
        return mixed_arithmetic(op, left, right);
    const Type *type = is_span(right) ? right->type : left->type;
    return expr_binary(op, expr_convert(type, left), expr_convert(type, right));
}

Expr *pointer_plus(Expr *pointer, Subscript element, Expr *index)
{
    element.index = expr_as_index(index);
    return expr_address(&(Place){.base = pointer, .rank = 1, .subscripts = {element}});
}

/* Writes a pointer as the address `*index` elements on from the one that is returned. */
static Expr *split_pointer(Expr *pointer, Subscript element, Expr **index)
{
    *index = expr_index(pointer->type->ir, 0);
    Place place = place_of(pointer_plus(pointer, element, *index));
    Subscript *last = place.rank ? &place.subscripts[place.rank - 1] : NULL;
    if (!last || last->bytes != element.bytes || !expr_equal(last->pitch, element.pitch))
        return pointer;
    Expr *zero = *index;
    *index = last->index;
    last->index = last->extent = zero;
    return expr_address(&place);
}

/* (row + w) - row is w. Indices within one array do not wrap. */
static Expr *index_difference(Expr *to, Expr *from)
{
    if (expr_is_binary(to, OP_ADD) && expr_equal(to->operands[0], from))
        return to->operands[1];
    return expr_subtract(to, from);
}

Expr *pointer_distance(Expr *to, Expr *from, Subscript element)
{
    Expr *to_index, *from_index;
    if (expr_equal(split_pointer(to, element, &to_index), split_pointer(from, element, &from_index)))
        return index_difference(to_index, from_index);
    return expr_binary(OP_DIVIDE, expr_subtract(expr_as_index(to), expr_as_index(from)), subscript_stride(&element));
}
