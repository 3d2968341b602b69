/* Proves how far one step of a wavefront can move its values, so that a guard can let them have 16 bits. */
#include "backends/fabric/wavefront_cell.h"

#include "aecute/ir/walk.h"

enum { FAR_BEYOND_16_BITS = 1 << 20 };

typedef enum {
    BOUND_FIXED,   /* its magnitude is at most `offset` */
    BOUND_MOVING,  /* at most `offset` more than the greatest among the carried values */
    BOUND_EXTREME, /* a partial result, or else one of those. It may be cut to 16 bits, and only compared or replaced */
} BoundKind;

typedef struct {
    BoundKind kind;
    Expr *offset;
    bool may_be_negative;
} Bound;

typedef struct {
    const Wavefront *wavefront;
    Ir *ir;
    Variable *largest;
    Stmt *code;
    GHashTable *bounds; /* by Value */
    GHashTable *sliced;
    GHashTable *offsets; /* an expression to the variable that holds it */
    Expr *reach;
    bool failed;
} Prover;

static Expr *settled(Prover *prover, Expr *offset)
{
    if (offset->count && !g_hash_table_contains(prover->offsets, offset))
        g_hash_table_insert(prover->offsets, offset, stmt_let(prover->code, "bound", offset));
    return offset->count ? g_hash_table_lookup(prover->offsets, offset) : offset;
}

static Expr *larger(Prover *prover, Expr *a, Expr *b)
{
    if (expr_equal(a, b) || expr_is_integer(b, 0))
        return a;
    return expr_is_integer(a, 0) ? b : settled(prover, expr_binary(OP_MAX, a, b));
}

static Expr *capped(Prover *prover, Expr *offset)
{
    return settled(prover, expr_binary(OP_MIN, offset, expr_index(prover->ir, FAR_BEYOND_16_BITS)));
}

static Bound fixed(const Prover *prover, int64_t magnitude, bool may_be_negative)
{
    return (Bound){BOUND_FIXED, expr_index(prover->ir, magnitude), may_be_negative};
}

static Bound fail(Prover *prover)
{
    prover->failed = true;
    return fixed(prover, 0, false);
}

/* Of what is the same in every cell. */
static Bound bound_of_constant(Prover *prover, Expr *expr)
{
    append_slice(prover->wavefront, prover->code, expr, prover->sliced);
    Expr *far = expr_index(prover->ir, FAR_BEYOND_16_BITS), *value = expr_as_index(expr);
    if (expr->type->is_signed) {
        value = settled(prover, expr_binary(OP_MAX, value, expr_unary(OP_NEGATE, far)));
        value = expr_binary(OP_MAX, value, expr_unary(OP_NEGATE, value));
    } else {
        value = expr_select(expr_binary(OP_LESS, value, expr_index(prover->ir, 0)), far, value);
    }
    return (Bound){BOUND_FIXED, capped(prover, value),
                   expr->kind == EXPR_INTEGER ? expr->integer < 0 : expr->type->is_signed};
}

static Bound bound_of_field(Prover *prover, const Field *field)
{
    guint position = 0;
    g_ptr_array_find(prover->wavefront->fields, field, &position);
    bool is_carried = field->role == FIELD_ACROSS || field->role == FIELD_DOWN;
    if (is_carried || field->role == FIELD_PARTIAL)
        return (Bound){is_carried ? BOUND_MOVING : BOUND_EXTREME, expr_index(prover->ir, 0), field->type->is_signed};
    Expr *largest =
        expr_element(type_index(prover->ir), expr_variable(prover->largest), expr_index(prover->ir, position));
    return (Bound){BOUND_FIXED, settled(prover, largest), field->type->is_signed};
}

static Bound bound_of_load(Prover *prover, const Expr *access)
{
    const Expr *base = place_of(access).base;
    if (value_of(prover->wavefront, base))
        return bound_of_field(prover, value_of(prover->wavefront, base)->field);
    if (base->variable->element != access->type)
        return fail(prover);
    int64_t magnitude = 0;
    FOR_EACH (Expr, constant, base->variable->constants) {
        int64_t value = constant->integer < 0 && !access->type->is_signed ? FAR_BEYOND_16_BITS : constant->integer;
        magnitude = MAX(magnitude, ABS(CLAMP(value, -FAR_BEYOND_16_BITS, FAR_BEYOND_16_BITS)));
    }
    return fixed(prover, magnitude, access->type->is_signed);
}

static Bound either(Prover *prover, Bound a, Bound b)
{
    if (a.kind == BOUND_EXTREME && b.kind == BOUND_EXTREME)
        return fail(prover);
    return (Bound){MAX(a.kind, b.kind), larger(prover, a.offset, b.offset), a.may_be_negative || b.may_be_negative};
}

/* A result that wraps in the source has no small bound. */
static Bound in_type(Prover *prover, const Type *type, Bound bound)
{
    return bound.may_be_negative && !type->is_signed ? fail(prover) : bound;
}

static Bound bound_of_conversion(Prover *prover, const Expr *conversion, Bound from)
{
    const Type *type = conversion->type;
    if (type->bytes > 1 || type_contains(type, conversion->operands[0]->type))
        return in_type(prover, type, from);
    return from.kind == BOUND_EXTREME ? fail(prover) : fixed(prover, UINT8_MAX, type->is_signed);
}

static Bound bound_of_arithmetic(Prover *prover, const Expr *expr, Bound a, Bound b)
{
    bool is_fixed = a.kind == BOUND_FIXED && b.kind == BOUND_FIXED;
    bool may_be_negative = a.may_be_negative || b.may_be_negative || expr->op == OP_SUBTRACT || expr->op == OP_NEGATE;
    Expr *offset = NULL;
    if (expr->op == OP_NEGATE || expr->op == OP_ADD || expr->op == OP_SUBTRACT)
        offset = a.kind + b.kind <= BOUND_MOVING ? expr_add(a.offset, b.offset) : NULL;
    else if (expr->op == OP_MULTIPLY && is_fixed)
        offset = expr_multiply(a.offset, b.offset);
    else if (expr->op >= OP_BIT_AND && expr->op <= OP_BIT_XOR && is_fixed)
        offset = expr_multiply(larger(prover, a.offset, b.offset), expr_index(prover->ir, 2));
    if (!offset)
        return fail(prover);
    return in_type(prover, expr->type, (Bound){MAX(a.kind, b.kind), capped(prover, offset), may_be_negative});
}

static Bound bound_of(Prover *prover, Expr *expr);

static Bound bound_of_operation(Prover *prover, const Expr *expr)
{
    Bound operands[expr->count + 2];
    operands[0] = operands[1] = fixed(prover, 0, false);
    for (int i = expr->kind == EXPR_ACCESS; i < expr->count; i += expr->kind == EXPR_ACCESS ? 3 : 1)
        operands[i] = bound_of(prover, expr->operands[i]);
    if (expr->type->kind == TYPE_BOOL) {
        prover->failed |= operands[0].kind == BOUND_EXTREME && operands[1].kind == BOUND_EXTREME;
        return fixed(prover, 1, false);
    }
    switch (expr->kind) {
    case EXPR_ACCESS:
        return bound_of_load(prover, expr);
    case EXPR_CHECKED:
        return operands[0];
    case EXPR_CONVERT:
        return bound_of_conversion(prover, expr, operands[0]);
    case EXPR_SELECT:
        return either(prover, operands[1], operands[2]);
    case EXPR_CALL:
        return g_str_has_suffix(expr->function, "abs") && operands[0].kind != BOUND_EXTREME ? operands[0]
                                                                                            : fail(prover);
    default:
        if (expr->op == OP_MIN || expr->op == OP_MAX)
            return either(prover, operands[0], operands[1]);
        return bound_of_arithmetic(prover, expr, operands[0], operands[1]);
    }
}

static Bound bound_of(Prover *prover, Expr *expr)
{
    const Value *value = value_of(prover->wavefront, expr);
    if (value && g_hash_table_contains(prover->bounds, value))
        return *(Bound *)g_hash_table_lookup(prover->bounds, value);
    bool is_constant = !dependences_of(prover->wavefront, expr) && !(value && value->field);
    Bound bound = !type_is_integral(expr->type)                                               ? fail(prover)
                  : expr->type->kind == TYPE_BOOL && (is_constant || (value && value->field)) ? fixed(prover, 1, false)
                  : is_constant           ? bound_of_constant(prover, expr)
                  : value && value->field ? bound_of_field(prover, value->field)
                                          : bound_of_operation(prover, value ? value->operation : expr);
    prover->reach = larger(prover, prover->reach, bound.offset);
    if (value)
        g_hash_table_insert(prover->bounds, (void *)value, ir_copy(prover->ir, &bound, sizeof bound));
    return bound;
}

Stmt *range_code(const Wavefront *wavefront, Variable *largest, Expr **reach, Expr **growth)
{
    Ir *ir = wavefront->ir;
    Prover prover = {wavefront,    ir,           largest,        stmt_block(ir),
                     ir_table(ir), ir_table(ir), expr_table(ir), .reach = expr_index(ir, 0)};
    *growth = expr_index(ir, 0);
    FOR_EACH (Field, field, wavefront->fields) {
        prover.failed |= !type_is_integral(field->type) || field->type->bytes > (int)sizeof(int64_t);
        bound_of(&prover, field->guard);
        if (!field->next)
            continue;
        Bound next = bound_of(&prover, field->next);
        if (field->role == FIELD_ACROSS || field->role == FIELD_DOWN)
            *growth = larger(&prover, *growth, next.offset);
        prover.failed |= next.kind == BOUND_EXTREME && field->role != FIELD_PARTIAL;
    }
    *reach = prover.reach;
    return prover.failed ? NULL : prover.code;
}
