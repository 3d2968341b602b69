/* Lowers memcpy, memmove and memset to loops over the type of the data, or over bytes where it has none that fits. */
#include "frontend/lowering.h"

#include <string.h>

typedef struct {
    Lowering *l;
    enum { FILL, COPY, MOVE } kind;
    const Node *target, *source; /* the arguments, as they were before they became void pointers */
    Expr *to, *from, *bytes;     /* to fill, `from` is the byte */
} Transfer;

/* Appends the factors that are not constants, in the index type, and returns the product of those that are. */
static int64_t factorize(Expr *product, GPtrArray *factors)
{
    const Type *type = product->type;
    if (product->kind == EXPR_INTEGER && product->integer >= 0)
        return product->integer;
    if (product->kind == EXPR_CONVERT && type->bytes == 8 && type_is_integral(product->operands[0]->type))
        return factorize(product->operands[0], factors);
    if (expr_is_binary(product, OP_MULTIPLY) && (type->is_signed || type->bytes == 8)) {
        uint64_t left = factorize(product->operands[0], factors);
        return (int64_t)(left * factorize(product->operands[1], factors));
    }
    g_ptr_array_add(factors, expr_as_index(product));
    return 1;
}

/* The quotient, where the way the two are written shows it to be whole; else NULL. */
static Expr *exact_quotient(Expr *dividend, Expr *divisor)
{
    g_autoptr(GPtrArray) factors = g_ptr_array_new(), divisors = g_ptr_array_new();
    int64_t constant = factorize(dividend, factors), constant_divisor = factorize(divisor, divisors);
    if (constant_divisor <= 0 || constant % constant_divisor)
        return NULL;
    FOR_EACH (Expr, factor, divisors) {
        guint index;
        if (!g_ptr_array_find_with_equal_func(factors, factor, expr_equal, &index))
            return NULL;
        g_ptr_array_remove_index(factors, index);
    }
    Expr *quotient = expr_index(dividend->type->ir, constant / constant_divisor);
    FOR_EACH (Expr, factor, factors)
        quotient = expr_multiply(quotient, factor);
    return quotient;
}

static const Node *typed_pointer(const Node *argument)
{
    const Node *node = node_strip(argument);
    while (node->kind == CXCursor_CStyleCastExpr && node->type->inner && node->type->inner->kind == C_VOID)
        node = node_strip(node_last_child(node));
    return node->type->inner ? node : argument;
}

/* The scalar whose every byte is `byte`; NULL if that cannot be written for `type`. */
static Expr *filler_for(const CType *type, Expr *byte)
{
    if (!c_type_is_integer(type) || type->scalar->kind == TYPE_BOOL || type->bytes > 8)
        return NULL;
    const Type *wide = type_integer(byte->type->ir, 8, false);
    Expr *ones = expr_integer(wide, (int64_t)(UINT64_C(0x0101010101010101) >> (64 - 8 * type->bytes)));
    return expr_convert(type->scalar, expr_multiply(expr_convert(wide, byte), ones));
}

/* Whether the transfer can be made in scalars or structs of this type. */
static bool suits(const Transfer *transfer, const CType *type)
{
    /* These functions set padding too, which only shows in memory that outlasts the kernel. */
    bool is_kernel_object = transfer->to->kind == EXPR_VARIABLE && transfer->to->variable->alignment;
    if ((!c_type_is_scalar(type) && type->kind != C_RECORD) ||
        (c_type_value_bits(type) != 8 * type->bytes && !is_kernel_object))
        return false;
    if (transfer->kind == FILL)
        return expr_is_integer(transfer->from, 0) || filler_for(type, transfer->from);
    const CType *other = c_type_innermost(transfer->source->type->inner);
    if (transfer->kind == MOVE) /* then the two are a whole number of elements apart */
        return other->kind == type->kind && other->bytes == type->bytes && other->alignment == type->alignment;
    return other->alignment >= type->alignment;
}

/* The largest part of the target, rows included, of which a whole number is transferred. */
static const CType *choose_unit(const Transfer *transfer, Expr **count)
{
    const CType *pointee = transfer->target->type->inner;
    for (const CType *unit = suits(transfer, c_type_innermost(pointee)) ? pointee : NULL; unit;
         unit = unit->kind == C_ARRAY ? unit->inner : NULL) {
        bool keeps_order = unit->kind != C_ARRAY || transfer->kind != MOVE;
        *count = exact_quotient(transfer->bytes, size_in_bytes(transfer->l, unit, transfer->target));
        if (*count && keeps_order)
            return unit;
    }
    *count = expr_as_index(transfer->bytes);
    return c_type_of_scalar(type_integer(transfer->l->ir, 1, false));
}

static Expr *unchanging(Lowering *l, const char *name, Expr *value)
{
    return expr_contains(value, EXPR_ACCESS) ? emit_let(l, name, value) : value;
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

static void emit_transfer(const Transfer *transfer)
{
    Lowering *l = transfer->l;
    Expr *count;
    const CType *unit = choose_unit(transfer, &count), *array = c_type_array(unit, 0);
    count = unchanging(l, "count", count);
    Location target = object_location(transfer->to, array, transfer->target);
    Location source = object_location(transfer->from, array, unit->is_variable ? transfer->target : transfer->source);
    if (transfer->kind == FILL)
        copy_elements(l, target, NULL, filler_for(c_type_innermost(unit), transfer->from), count, false);
    else if (transfer->kind == MOVE)
        emit_move(l, target, source, count);
    else
        copy_elements(l, target, &source, NULL, count, false);
}

Expr *lower_memory_call(Lowering *l, const Node *call, const char *name)
{
    Transfer transfer = {.l = l,
                         .kind = strcmp(name, "memset") == 0    ? FILL
                                 : strcmp(name, "memmove") == 0 ? MOVE
                                                                : COPY};
    if (call->count != 4 || (transfer.kind == COPY && strcmp(name, "memcpy") != 0))
        return NULL;
    transfer.target = typed_pointer(call->children[1]);
    transfer.source = typed_pointer(call->children[2]);
    if (!transfer.target->type->inner || (transfer.kind != FILL && !transfer.source->type->inner))
        return NULL;
    Expr *arguments[3];
    lower_values(l, 3, call->children + 1, arguments);
    if (transfer.kind == FILL)
        arguments[1] = expr_convert(type_integer(l->ir, 1, false), arguments[1]);
    transfer.to = unchanging(l, "to", arguments[0]);
    transfer.from = unchanging(l, "from", arguments[1]);
    transfer.bytes = arguments[2];
    emit_transfer(&transfer);
    return transfer.to;
}
