/* Narrows integer lanes to 8 or 16 bits. Sums, products and the like need only the low bits of their operands; the
 * other operations need operands that intervals prove to fit. */
#include "backends/common/vector_narrow.h"

#include "aecute/ir/walk.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/vector_varying.h"

#include <string.h>

/* Statements that the analysis may step through. */
enum { MAX_STEPS = 8192 };

typedef struct {
    int64_t low, high;
} Interval;

typedef struct {
    Ir *ir;
    int bytes;
    GHashTable *now, *ever; /* from each variable to the Interval that it lies in at this point, and at any */
    GHashTable *narrowed;   /* from variables to their replacements */
    GPtrArray *grown;       /* Variable: those whose intervals assignments have enlarged */
    int steps;
    bool failed;
} Narrower;

static Interval whole(const Type *type)
{
    if (type_is_integral(type) && type->bytes <= 4)
        return (Interval){type_min(type), type_max(type)};
    return (Interval){-(INT64_C(1) << 33), INT64_C(1) << 33}; /* more than any narrower type holds */
}

static bool within(Interval inner, Interval outer)
{
    return inner.low >= outer.low && inner.high <= outer.high;
}

static Interval hull(Interval a, Interval b)
{
    return (Interval){MIN(a.low, b.low), MAX(a.high, b.high)};
}

static Interval product(Interval a, Interval b)
{
    int64_t corners[] = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high};
    Interval all = {corners[0], corners[0]};
    for (int i = 1; i < 4; i++)
        all = hull(all, (Interval){corners[i], corners[i]});
    return all;
}

static Interval binary_interval(Op op, Interval a, Interval b, Interval otherwise)
{
    const Interval moderate = {INT32_MIN, INT32_MAX};
    bool by_constant = b.low == b.high && b.low > 0;
    switch (op) {
    case OP_ADD:
        return (Interval){a.low + b.low, a.high + b.high};
    case OP_SUBTRACT:
        return (Interval){a.low - b.high, a.high - b.low};
    case OP_MULTIPLY:
        return within(a, moderate) && within(b, moderate) ? product(a, b) : otherwise;
    case OP_DIVIDE:
        return by_constant ? (Interval){a.low / b.low, a.high / b.low} : otherwise;
    case OP_SHIFT_LEFT:
        return by_constant && b.low < 16 ? product(a, (Interval){1 << b.low, 1 << b.low}) : otherwise;
    case OP_SHIFT_RIGHT:
        return by_constant && b.low < 32 ? (Interval){a.low >> b.low, a.high >> b.low} : otherwise;
    case OP_BIT_AND:
        return b.low >= 0 ? (Interval){0, b.high} : otherwise;
    case OP_MIN:
        return (Interval){MIN(a.low, b.low), MIN(a.high, b.high)};
    case OP_MAX:
        return (Interval){MAX(a.low, b.low), MAX(a.high, b.high)};
    default:
        return otherwise;
    }
}

static bool is_abs(const Expr *expr)
{
    return expr->kind == EXPR_CALL && strcmp(expr->function, "abs") == 0;
}

static Interval interval_of(GHashTable *variables, const Expr *expr);

static Interval exact_interval(GHashTable *variables, const Expr *expr)
{
    const Interval *known = expr->kind == EXPR_VARIABLE ? g_hash_table_lookup(variables, expr->variable) : NULL;
    if (known)
        return *known;
    if (expr->kind == EXPR_INTEGER)
        return (Interval){expr->integer, expr->integer};
    if (expr->kind == EXPR_CONVERT || vector_op(expr) == VECTOR_SPLAT)
        return interval_of(variables, expr->operands[0]);
    if (expr->kind == EXPR_SELECT)
        return hull(interval_of(variables, expr->operands[1]), interval_of(variables, expr->operands[2]));
    if (expr->kind == EXPR_BINARY)
        return binary_interval(expr->op, interval_of(variables, expr->operands[0]),
                               interval_of(variables, expr->operands[1]), whole(expr->type));
    bool negates = expr->kind == EXPR_UNARY && expr->op == OP_NEGATE;
    if (!negates && !is_abs(expr))
        return whole(expr->type);
    Interval operand = interval_of(variables, expr->operands[0]);
    return negates ? (Interval){-operand.high, -operand.low} : (Interval){0, MAX(operand.high, -operand.low)};
}

static Interval interval_of(GHashTable *variables, const Expr *expr)
{
    if (expr->type->kind != TYPE_INTEGER || (expr->type->bytes > 4 && expr->kind != EXPR_INTEGER))
        return whole(expr->type);
    Interval interval = exact_interval(variables, expr);
    return within(interval, whole(expr->type)) ? interval : whole(expr->type);
}

/* Returns whether the interval grew. */
static bool include(Narrower *narrower, GHashTable *intervals, Variable *variable, Interval value)
{
    Interval *interval = g_hash_table_lookup(intervals, variable);
    if (!interval)
        return g_hash_table_insert(intervals, variable, ir_copy(narrower->ir, &value, sizeof value));
    bool grows = !within(value, *interval);
    *interval = hull(*interval, value);
    return grows;
}

static void set_interval(Narrower *narrower, Variable *variable, Interval value)
{
    if (include(narrower, narrower->now, variable, value))
        g_ptr_array_add(narrower->grown, variable);
    include(narrower, narrower->ever, variable, value);
}

static void step_through(Narrower *narrower, const Stmt *stmt);

/* A loop of unknown length gives up on the intervals that its second turn still enlarges. */
static void step_through_loop(Narrower *narrower, const Stmt *loop)
{
    const Expr *turns = loop->canonical ? expr_collected(loop_trips(loop)) : NULL;
    bool unknown = !turns || turns->kind != EXPR_INTEGER;
    GPtrArray *carried = stmt_assigned_variables(narrower->ir, loop);
    bool grew = true;
    for (int64_t turn = 0; grew && !narrower->failed && (unknown || turn < MAX(turns->integer, 1)); turn++) {
        guint before = narrower->grown->len;
        step_through(narrower, loop->body);
        grew = false;
        for (guint i = before, end = narrower->grown->len; i < end; i++) {
            Variable *variable = narrower->grown->pdata[i];
            grew |= list_has(carried, variable);
            if (unknown && turn > 0 && list_has(carried, variable))
                set_interval(narrower, variable, whole(variable->type));
        }
    }
}

/* Assignments only add to an interval, so a branch may be taken as if it always ran. */
static void step_through(Narrower *narrower, const Stmt *stmt)
{
    narrower->failed |= ++narrower->steps > MAX_STEPS;
    Variable *defined = stmt_defined(stmt);
    if (defined) {
        Interval value = stmt->kind == STMT_FOR ? whole(defined->type)
                         : stmt->value          ? interval_of(narrower->now, stmt->value)
                                                : (Interval){0, 0};
        if (stmt->kind == STMT_DECLARE)
            g_hash_table_remove(narrower->now, defined);
        else if (!g_hash_table_contains(narrower->now, defined))
            value = whole(defined->type); /* it comes in with a value of its own */
        set_interval(narrower, defined, value);
    }
    if (stmt_is_loop(stmt)) {
        step_through_loop(narrower, stmt);
    } else if (stmt->kind == STMT_IF) {
        step_through(narrower, stmt->body);
        step_through(narrower, stmt->otherwise);
    } else if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (Stmt, inner, stmt->statements)
            step_through(narrower, inner);
    }
}

static const Type *narrow_type(const Narrower *narrower, bool is_signed)
{
    return type_vector(type_integer(narrower->ir, narrower->bytes, is_signed));
}

/* The narrow type that holds all the operands, and the result. */
static const Type *fitting_type(Narrower *narrower, const Expr *expr)
{
    Interval all = interval_of(narrower->ever, expr->operands[0]);
    all = hull(all, interval_of(narrower->ever, expr->operands[expr->count - 1]));
    Interval signed_range = whole(narrow_type(narrower, true));
    signed_range.low += expr->kind == EXPR_CALL;
    bool is_signed = within(all, signed_range);
    narrower->failed |= !is_signed && (expr->kind == EXPR_CALL || !within(all, whole(narrow_type(narrower, false))));
    return narrow_type(narrower, is_signed);
}

static bool needs_only_low_bits(const Expr *expr)
{
    if (expr->kind == EXPR_CONVERT)
        return expr->type->kind != TYPE_BOOL;
    if (expr->kind == EXPR_BINARY)
        return (expr->op >= OP_ADD && expr->op <= OP_MULTIPLY) || expr->op == OP_SHIFT_LEFT ||
               (expr->op >= OP_BIT_AND && expr->op <= OP_BIT_XOR);
    return expr->kind != EXPR_CALL;
}

static bool is_wide(const Narrower *narrower, const Expr *expr)
{
    return expr->type->lane && expr->type->bytes > narrower->bytes;
}

/* x86 neither multiplies, divides nor shifts bytes, and shuffles them only in short runs. */
static bool suits_bytes(const Expr *expr)
{
    VectorOp op = vector_op(expr);
    if (op == VECTOR_LOAD || op == VECTOR_STORE)
        return expr_is_integer(expr->operands[expr->count - 1], 1);
    bool scales = expr->kind == EXPR_BINARY && ((expr->op >= OP_MULTIPLY && expr->op <= OP_FLOOR_DIVIDE) ||
                                                expr->op == OP_SHIFT_LEFT || expr->op == OP_SHIFT_RIGHT);
    return !expr->type->lane || !scales;
}

static bool terms_fit(const Narrower *narrower, const Expr *sum)
{
    for (int i = 1; i < sum->count; i++)
        if (!within(interval_of(narrower->ever, sum->operands[i]), whole(narrow_type(narrower, narrower->bytes == 2))))
            return false;
    return true;
}

static bool can_narrow(const Narrower *narrower, const Expr *expr)
{
    if (expr_is_binary(expr, OP_SHIFT_LEFT) || expr_is_binary(expr, OP_SHIFT_RIGHT))
        if (!within(interval_of(narrower->ever, expr->operands[1]), (Interval){0, 15}))
            return false;
    VectorOp op = vector_op(expr);
    if (op == VECTOR_EACH || op == VECTOR_SCATTER || (narrower->bytes == 1 && !suits_bytes(expr)))
        return false;
    if (op == VECTOR_ADD_UP)
        return terms_fit(narrower, expr);
    if (!is_wide(narrower, expr))
        return op != VECTOR_STORE || !is_wide(narrower, expr->operands[2]);
    return expr->type->kind == TYPE_INTEGER && expr->type->bytes == 4 &&
           (!op || op == VECTOR_SPLAT || op == VECTOR_OFFSETS) &&
           (expr->kind != EXPR_VARIABLE || g_hash_table_contains(narrower->narrowed, expr->variable));
}

/* A wide value becomes a narrow unsigned one that has the same low bits. */
static Expr *narrow(Narrower *narrower, Expr *expr)
{
    /* The distance between two bytes fits one, though their difference does not. */
    if (narrower->bytes == 1 && expr->type->lane && is_abs(expr) && expr_is_binary(expr->operands[0], OP_SUBTRACT)) {
        Expr *const *ends = expr->operands[0]->operands;
        expr = expr_subtract(expr_binary(OP_MAX, ends[0], ends[1]), expr_binary(OP_MIN, ends[0], ends[1]));
    }
    narrower->failed |= !can_narrow(narrower, expr);
    const Type *result = is_wide(narrower, expr) ? narrow_type(narrower, false) : expr->type;
    if (narrower->failed || (!expr->type->lane && !vector_op(expr)))
        return expr;
    if (expr->kind == EXPR_VARIABLE)
        return is_wide(narrower, expr) ? g_hash_table_lookup(narrower->narrowed, expr->variable) : expr;
    if (vector_op(expr) == VECTOR_SPLAT || expr->kind == EXPR_INTEGER)
        return expr->count ? vector_splat(expr_convert(result->lane, expr->operands[0]))
                           : expr_integer(result, expr->integer);

    bool exact = is_wide(narrower, expr->operands[0]) && !needs_only_low_bits(expr);
    const Type *working = exact ? fitting_type(narrower, expr) : NULL;
    Expr *operands[expr->count], node = *expr;
    for (int i = 0; i < expr->count; i++) {
        operands[i] = narrow(narrower, expr->operands[i]);
        if (working && vector_op(operands[i]) == VECTOR_SPLAT)
            operands[i] = vector_splat(expr_convert(working->lane, operands[i]->operands[0]));
        else if (working)
            operands[i] = expr_convert(working, operands[i]);
    }
    if (expr->kind == EXPR_CONVERT)
        return expr_convert(result, operands[0]);
    node.type = working && is_wide(narrower, expr) ? working : result;
    node.operands = operands;
    return node.type == result ? expr_node(node) : expr_convert(result, expr_node(node));
}

static Expr *use_distance(Expr *expr, void *declaration)
{
    Stmt *stmt = declaration;
    Expr *difference = expr_variable(stmt->variable);
    if (!expr_is_binary(expr, OP_MAX) || !expr_equal(expr->operands[0], difference) ||
        !expr_equal(expr->operands[1], expr_unary(OP_NEGATE, difference)))
        return expr;
    stmt->value = expr_call(expr->type, "abs", 1, &stmt->value);
    return difference;
}

/* abs(a - b) arrives as `d = a - b` and max(d, -d), of which intervals know less. */
static void restore_distances(Ir *ir, Stmt *code)
{
    GHashTable *assigned = vector_assigned(ir, code);
    const Type *ints = type_vector(type_integer(ir, 4, true));
    FOR_EACH_STMT (stmt, code)
        if (stmt->kind == STMT_DECLARE && stmt->variable->type == ints && stmt->value &&
            expr_is_binary(stmt->value, OP_SUBTRACT) && !g_hash_table_contains(assigned, stmt->variable) &&
            stmt_reads(code, stmt->variable) == 2)
            stmt_rewrite(code, use_distance, stmt);
}

bool narrow_lanes(Ir *ir, int bytes, Stmt *code)
{
    FOR_EACH_EXPR (expr, code)
        if (expr->type->lane && (expr->type->kind == TYPE_FLOAT || expr->type->bytes > 4))
            return false;
    Narrower narrower = {ir, bytes, ir_table(ir), ir_table(ir), ir_table(ir), ir_list(ir), 0, false};
    Stmt *copy = stmt_duplicate(ir, code);
    restore_distances(ir, copy);
    step_through(&narrower, copy);
    FOR_EACH_STMT (stmt, copy) {
        if (stmt->kind == STMT_DECLARE && is_wide(&narrower, expr_variable(stmt->variable))) {
            Variable *variable = variable_new(narrow_type(&narrower, false), stmt->variable->name);
            g_hash_table_insert(narrower.narrowed, stmt->variable, expr_variable(variable));
            stmt->variable = variable;
        }
        FOR_EACH_SLOT (slot, stmt)
            *slot = narrow(&narrower, *slot);
    }
    if (!narrower.failed)
        *code = *copy;
    return !narrower.failed;
}
