/* Lowers memcpy, memmove and memset to loops over the type of the data, or over bytes where it has none that fits. */
#include "frontend/lowering.h"

#include <string.h>

/* `bytes / size` where the way it is written shows that to be whole; else NULL. */
static Expr *exact_quotient(Expr *bytes, int64_t size)
{
    Ir *ir = bytes->type->ir;
    if (size == 1)
        return expr_as_index(bytes);
    if (bytes->kind == EXPR_INTEGER)
        return bytes->integer % size ? NULL : expr_index(ir, bytes->integer / size);
    if (bytes->kind == EXPR_CONVERT && bytes->type->bytes == 8 && bytes->operands[0]->type->bytes == 8 &&
        type_is_integral(bytes->operands[0]->type))
        return exact_quotient(bytes->operands[0], size);
    for (int i = 0; i < 2 && expr_is_binary(bytes, OP_MULTIPLY); i++) {
        Expr *quotient = exact_quotient(bytes->operands[i], size);
        if (quotient)
            return expr_multiply(quotient, expr_as_index(bytes->operands[!i]));
    }
    return NULL;
}

/* What the argument pointed to before it became a void pointer. */
static const CType *pointee(const Node *argument)
{
    const Node *node = node_strip(argument);
    while (node->kind == CXCursor_CStyleCastExpr && node->type->inner && node->type->inner->kind == C_VOID)
        node = node_strip(node_last_child(node));
    return node->type->inner ? c_type_innermost(node->type->inner) : node->type;
}

static bool is_kernel_object(const Expr *pointer)
{
    return pointer->kind == EXPR_VARIABLE && pointer->variable->alignment;
}

/* These functions set padding too, which only shows in memory that outlasts the kernel. */
static bool can_step_by(const CType *type, Expr *target, Expr *bytes)
{
    return (c_type_is_scalar(type) || type->kind == C_RECORD) && type->bytes && exact_quotient(bytes, type->bytes) &&
           (c_type_value_bits(type) == 8 * type->bytes || is_kernel_object(target));
}

static Expr *unchanging(Lowering *l, const char *name, Expr *value)
{
    return expr_contains(value, EXPR_ACCESS) ? emit_let(l, name, value) : value;
}

static Location array_at(Expr *pointer, const CType *element, const Node *source)
{
    return object_location(pointer, c_type_array(element, 0), source);
}

static void emit_move(Lowering *l, Location target, Location source, Expr *count)
{
    Stmt *directions[2];
    for (int backward = 0; backward < 2; backward++) {
        Stmt *outer = open_block(l);
        copy_elements(l, target, &source, NULL, count, backward);
        directions[backward] = close_block(l, outer);
    }
    Subscript element = subscript_over(l, target.type->inner, target.source);
    Expr *ahead = pointer_distance(target.place.base, source.place.base, element);
    Expr *is_forward = expr_binary(OP_LESS_EQUAL, ahead, expr_index(l->ir, 0));
    if (is_forward->kind == EXPR_INTEGER)
        stmt_extend(l->block, directions[!is_forward->integer]);
    else
        emit(l, stmt_if(is_forward, directions[0], directions[1]));
}

/* The scalar whose every byte is `byte`; NULL if that is zero, or cannot be written for `type`. */
static Expr *filler_for(const CType *type, Expr *byte)
{
    if (!c_type_is_integer(type) || type->scalar->kind == TYPE_BOOL || type->bytes > 8)
        return NULL;
    const Type *wide = type_integer(byte->type->ir, 8, false);
    Expr *ones = expr_integer(wide, (int64_t)(UINT64_C(0x0101010101010101) >> (64 - 8 * type->bytes)));
    return expr_convert(type->scalar, expr_multiply(expr_convert(wide, byte), ones));
}

Expr *lower_memory_call(Lowering *l, const Node *call, const char *name)
{
    bool fills = strcmp(name, "memset") == 0, moves = strcmp(name, "memmove") == 0;
    if (call->count != 4 || !(fills || moves || strcmp(name, "memcpy") == 0))
        return NULL;
    Expr *arguments[3];
    lower_values(l, 3, call->children + 1, arguments);
    const Type *byte = type_integer(l->ir, 1, false);
    Expr *to = unchanging(l, "to", arguments[0]);
    Expr *from = unchanging(l, "from", fills ? expr_convert(byte, arguments[1]) : arguments[1]);

    const CType *type = pointee(call->children[1]);
    if (type->kind == C_VOID && !fills)
        type = pointee(call->children[2]);
    bool fits = fills ? expr_is_integer(from, 0) || filler_for(type, from)
                      : pointee(call->children[2])->alignment >= type->alignment &&
                            (!moves || (c_type_element(type) &&
                                        c_type_element(type) == c_type_element(pointee(call->children[2]))));
    if (!fits || !can_step_by(type, to, arguments[2]))
        type = c_type_of_scalar(byte);
    Expr *count = unchanging(l, "count", exact_quotient(arguments[2], type->bytes));

    Location target = array_at(to, type, call->children[1]), source = array_at(from, type, call->children[2]);
    if (fills)
        copy_elements(l, target, NULL, filler_for(type, from), count, false);
    else if (moves)
        emit_move(l, target, source, count);
    else
        copy_elements(l, target, &source, NULL, count, false);
    return to;
}
