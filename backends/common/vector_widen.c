/* Turns scalar expressions into vectors. */
#include "backends/common/vector_widen.h"

#include "aecute/ir/walk.h"

/* Older facts are forgotten, so that a long body takes linear time. */
enum { MAX_CERTAIN = 64 };

Expr *mask_and(Expr *mask, Expr *other)
{
    return vector_is_all(mask) ? other : expr_and(mask, other);
}

Expr *mask_any(Expr *mask)
{
    return vector_call(VECTOR_ANY, mask->type->lane, 1, &mask);
}

Expr *vector_named(Stmt *block, const char *name, Expr *value)
{
    return value->kind == EXPR_VARIABLE ? value : stmt_let(block, name, value);
}

Expr *vector_zero(const Type *lane)
{
    return vector_splat(expr_convert(lane, expr_index(lane->ir, 0)));
}

Widener widener_within(const Widener *widener, Stmt *block)
{
    Widener inner = *widener;
    inner.block = block;
    return inner;
}

Widener widener_where(const Widener *widener, Expr *condition)
{
    Widener inner = *widener;
    inner.mask = stmt_let(widener->block, "active", mask_and(widener->mask, condition));
    inner.depth++;
    return inner;
}

void widener_guard(Widener *widener)
{
    widener->block = stmt_append(widener->block, stmt_if(mask_any(widener->mask), NULL, NULL))->body;
}

static bool varies(const Widener *widener, const Expr *expr)
{
    return expr_varies(&widener->varying, expr);
}

static const Certain *find_certain(const Widener *widener, const Expr *expr)
{
    const Certain *certain = widener->certain;
    for (int age = 0; certain && age < MAX_CERTAIN; age++, certain = certain->earlier)
        if (expr_equal(certain->expr, expr))
            return certain;
    return NULL;
}

void note_evaluated(Widener *widener, const Expr *expr)
{
    bool reads = false;
    for (int i = 0; i < expr->count; i++) {
        reads |= expr_contains(expr->operands[i], EXPR_ACCESS);
        if (expr->kind != EXPR_ACCESS && (i == 0 || !expr_is_lazy(expr)))
            note_evaluated(widener, expr->operands[i]);
    }
    if (expr->count && !reads && (expr->kind == EXPR_ACCESS || !varies(widener, expr)) &&
        !expr_uses_any(expr, widener->assigned) && !find_certain(widener, expr))
        widener->certain = IR_NEW(widener->ir, Certain, expr, widener->mask, widener->certain);
}

static bool is_division(const Expr *expr)
{
    return expr->kind == EXPR_BINARY && expr->op >= OP_DIVIDE && expr->op <= OP_FLOOR_DIVIDE &&
           type_is_integral(expr->type);
}

static bool has_vector_form(const char *function)
{
    static const char *const names[] = {"abs",    "labs", "llabs", "fabs",  "fabsf",  "sqrt",     "sqrtf",     "fmin",
                                        "fminf",  "fmax", "fmaxf", "floor", "floorf", "ceil",     "ceilf",     "trunc",
                                        "truncf", "rint", "rintf", "fma",   "fmaf",   "copysign", "copysignf", NULL};
    return g_strv_contains(names, function);
}

bool expr_is_serial(const Expr *expr)
{
    if (is_division(expr)) {
        const Expr *divisor = expr->operands[1];
        return expr->op == OP_FLOOR_DIVIDE || divisor->kind != EXPR_INTEGER || divisor->integer == 0 ||
               divisor->integer == -1;
    }
    return expr->kind == EXPR_CHECKED ||
           (expr->kind == EXPR_CALL && !vector_op(expr) && !has_vector_form(expr->function));
}

/* Whether C leaves this scalar operation undefined for some operands. */
static bool may_overflow(const Expr *expr)
{
    if (expr->type->kind != TYPE_INTEGER)
        return false;
    if (expr->kind == EXPR_CONVERT)
        return !type_is_integral(expr->operands[0]->type);
    if (expr_is_binary(expr, OP_SHIFT_LEFT) || expr_is_binary(expr, OP_SHIFT_RIGHT) || expr->kind == EXPR_CALL)
        return true;
    return (expr->kind == EXPR_UNARY || expr->kind == EXPR_BINARY) && expr->type->is_signed &&
           (expr->op == OP_NEGATE || (expr->op >= OP_ADD && expr->op <= OP_MULTIPLY));
}

bool is_harmless(const Widener *widener, const Expr *expr)
{
    if (!expr->count || find_certain(widener, expr))
        return true;
    if (expr->kind == EXPR_ACCESS || expr->kind == EXPR_ADDRESS || expr_is_serial(expr) ||
        (may_overflow(expr) && !varies(widener, expr)))
        return false;
    for (int i = 0; i < expr->count; i++)
        if (!is_harmless(widener, expr->operands[i]))
            return false;
    return true;
}

static int axis_of(const Widener *widener, const Expr *expr)
{
    for (int axis = 0; axis < widener->lanes->axes; axis++)
        if (expr_is_variable(expr, widener->lanes->counters[axis]))
            return axis;
    return -1;
}

static Expr *lane_of(Expr *vector)
{
    return vector_call(VECTOR_LANE, vector->type->lane, 1, &vector);
}

/* The value in the lane at hand, computed in a vector beforehand. */
static Expr *widened_lane(Widener *widener, Expr *expr)
{
    return varies(widener, expr) ? lane_of(vector_named(widener->block, "operand", widen(widener, expr))) : expr;
}

/* The value in the lane at hand, with addresses and checks computed there. `needed`: every active lane evaluates it. */
static Expr *lane_view(Widener *widener, Expr *expr, bool needed)
{
    if (!varies(widener, expr))
        return expr;
    int axis = axis_of(widener, expr);
    if (axis >= 0)
        return expr_add(expr, lane_of(vector_offsets(expr->type, axis)));
    bool is_narrow_arithmetic = expr->type->bytes <= 4 && expr->type->kind != TYPE_BOOL && !expr_is_serial(expr) &&
                                expr->kind != EXPR_ACCESS && expr->kind != EXPR_CONVERT;
    if (expr->kind == EXPR_VARIABLE || (needed && is_narrow_arithmetic))
        return widened_lane(widener, expr);
    Expr *operands[expr->count];
    for (int i = 0; i < expr->count; i++)
        operands[i] = lane_view(widener, expr->operands[i],
                                needed && (i == 0 || (!expr_is_lazy(expr) && expr->kind != EXPR_CHECKED)));
    return expr_with_operands(expr, operands);
}

static Expr *in_each_lane(Expr *mask, Expr *scalar)
{
    return vector_call(VECTOR_EACH, type_vector(scalar->type), 2, (Expr *[]){mask, scalar});
}

/* Fills in the step along each axis, if the address is linear in the counters. */
static bool find_steps(const Widener *widener, const Expr *access, Expr **steps)
{
    FOR_EACH_PART (part, access)
        if (part->kind == EXPR_VARIABLE && varies(widener, part) && axis_of(widener, part) < 0)
            return false;
    for (int axis = 0; axis < widener->lanes->axes; axis++) {
        steps[axis] = access_step(access, widener->lanes->counters[axis]);
        if (!steps[axis] || varies(widener, steps[axis]))
            return false;
    }
    return true;
}

static Expr *widen_load(Widener *widener, Expr *access)
{
    const Certain *certain = find_certain(widener, access);
    Widener loading = *widener;
    if (certain)
        loading.mask = certain->mask;
    Expr *operands[2 + MAX_LANE_AXES] = {loading.mask, access};
    if (find_steps(widener, access, operands + 2))
        return vector_call(VECTOR_LOAD, type_vector(access->type), 2 + widener->lanes->axes, operands);
    return in_each_lane(loading.mask, lane_view(&loading, access, true));
}

void widen_store(Widener *widener, Expr *access, Expr *value)
{
    const Type *nothing = type_void(widener->ir);
    Expr *operands[3 + MAX_LANE_AXES] = {widener->mask, access};
    bool linear = varies(widener, access) && find_steps(widener, access, operands + 3);
    operands[2] = linear ? widen(widener, value) : widened_lane(widener, value);
    if (!linear)
        operands[1] = lane_view(widener, access, true);
    stmt_append(widener->block,
                stmt_evaluate(linear ? vector_call(VECTOR_STORE, nothing, 3 + widener->lanes->axes, operands)
                                     : vector_call(VECTOR_SCATTER, nothing, 3, operands)));
}

/* Whether its mask alone keeps it from doing harm. */
static bool is_harmless_load(const Widener *widener, const Expr *expr)
{
    Expr *steps[MAX_LANE_AXES];
    for (int i = 0; i < expr->count; i++)
        if (expr_may_trap(expr->operands[i]))
            return false;
    return expr->kind == EXPR_ACCESS && varies(widener, expr) && find_steps(widener, expr, steps);
}

/* The value in those lanes where `condition` holds; `holds` is the condition widened. */
static Expr *widen_where(Widener *widener, Expr *condition, Expr *holds, Expr *expr)
{
    if (is_harmless(widener, expr))
        return widen(widener, expr);
    if (varies(widener, condition) && is_harmless_load(widener, expr)) {
        Widener inner = widener_where(widener, holds);
        return widen(&inner, expr);
    }
    Expr *result = stmt_let(widener->block, "arm", vector_zero(expr->type));
    Widener inner;
    if (varies(widener, condition)) {
        inner = widener_where(widener, holds);
        widener_guard(&inner);
    } else {
        inner = widener_within(widener, stmt_append(widener->block, stmt_if(condition, NULL, NULL))->body);
    }
    Expr *value = widen(&inner, expr);
    stmt_append(inner.block, stmt_assign(result, value));
    return result;
}

static Expr *widen_lazy(Widener *widener, Expr *expr)
{
    Expr *condition = expr->operands[0], *holds = widen(widener, condition);
    Widener after = *widener;
    note_evaluated(&after, condition);
    if (!is_harmless(&after, expr->operands[1]) || !is_harmless(&after, expr->operands[expr->count - 1]))
        holds = vector_named(widener->block, "condition", holds);
    if (expr_is_binary(expr, OP_OR))
        return expr_or(holds, widen_where(&after, expr_not(condition), expr_not(holds), expr->operands[1]));
    Expr *then = widen_where(&after, condition, holds, expr->operands[1]);
    if (expr->kind == EXPR_BINARY)
        return expr_and(holds, then);
    return expr_select(holds, then, widen_where(&after, expr_not(condition), expr_not(holds), expr->operands[2]));
}

/* The low bits of a wide integer. Sums and products of counters then need no wide lanes. */
static Expr *widen_truncated(Widener *widener, const Type *type, Expr *expr)
{
    int axis = axis_of(widener, expr);
    if (!varies(widener, expr))
        return vector_splat(expr_convert(type, expr));
    if (axis >= 0)
        return expr_add(vector_splat(expr_convert(type, expr)), vector_offsets(type, axis));
    if (expr->kind == EXPR_BINARY && expr->op >= OP_ADD && expr->op <= OP_MULTIPLY) {
        Expr *left = widen_truncated(widener, type, expr->operands[0]);
        return expr_binary(expr->op, left, widen_truncated(widener, type, expr->operands[1]));
    }
    if (expr->kind == EXPR_UNARY)
        return expr_unary(expr->op, widen_truncated(widener, type, expr->operands[0]));
    if (expr->kind == EXPR_CONVERT && expr->operands[0]->type->kind == TYPE_INTEGER)
        return widen_truncated(widener, type, expr->operands[0]);
    return expr_convert(type_vector(type), widen(widener, expr));
}

static Expr *widen_conversion(Widener *widener, Expr *expr)
{
    Expr *operand = expr->operands[0];
    bool truncates = expr->type->kind == TYPE_INTEGER && operand->type->kind == TYPE_INTEGER &&
                     operand->type->bytes == 8 && expr->type->bytes < 8;
    const Type *word = type_integer(widener->ir, 4, expr->type->is_signed);
    return expr_convert(type_vector(expr->type),
                        truncates ? widen_truncated(widener, word, operand) : widen(widener, operand));
}

Expr *widen(Widener *widener, Expr *expr)
{
    if (!varies(widener, expr))
        return vector_splat(expr);
    if (axis_of(widener, expr) >= 0)
        return widen_truncated(widener, expr->type, expr);
    if (expr_is_lazy(expr))
        return widen_lazy(widener, expr);
    if (vector_op(expr) == VECTOR_PICK)
        return vector_call(VECTOR_PICK, type_vector(expr->type), 3,
                           (Expr *[]){widen(widener, expr->operands[0]), expr->operands[1], expr->operands[2]});
    switch (expr->kind) {
    case EXPR_VARIABLE:
        return g_hash_table_lookup(widener->vectors, expr->variable);
    case EXPR_ACCESS:
        return widen_load(widener, expr);
    case EXPR_CONVERT:
        return widen_conversion(widener, expr);
    case EXPR_CHECKED:
        return in_each_lane(widener->mask, lane_view(widener, expr, true));
    default:
        break;
    }

    bool serial = expr_is_serial(expr);
    for (int i = 0; i < expr->count; i++)
        serial |= expr->operands[i]->type->bytes > 8;
    Expr **operands = ir_alloc(widener->ir, expr->count * sizeof *operands), node = *expr;
    for (int i = 0; i < expr->count; i++)
        operands[i] = serial ? widened_lane(widener, expr->operands[i]) : widen(widener, expr->operands[i]);
    if (serial)
        return in_each_lane(widener->mask, expr_with_operands(expr, operands));
    node.type = type_vector(expr->type);
    node.operands = operands;
    return expr_node(node);
}
