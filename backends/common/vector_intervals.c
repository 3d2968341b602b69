/* Finds the intervals of integers by stepping through vector code. */
#include "backends/common/vector_intervals.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"

#include <string.h>

/* Statements that the analysis may step through. */
enum { MAX_STEPS = 8192 };

typedef struct {
    Ir *ir;
    GHashTable *now, *ever; /* from each variable to the Interval that it lies in at this point, and at any */
    GPtrArray *grown;       /* Variable: those whose intervals assignments have enlarged */
    int steps;
    bool failed;
} Stepper;

Interval type_interval(const Type *type)
{
    if (type_is_integral(type) && type->bytes <= 4)
        return (Interval){type_min(type), type_max(type)};
    return (Interval){-(INT64_C(1) << 33), INT64_C(1) << 33}; /* more than any stepper type holds */
}

bool interval_within(Interval inner, Interval outer)
{
    return inner.low >= outer.low && inner.high <= outer.high;
}

Interval interval_hull(Interval a, Interval b)
{
    return (Interval){MIN(a.low, b.low), MAX(a.high, b.high)};
}

static Interval product(Interval a, Interval b)
{
    int64_t corners[] = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high};
    Interval all = {corners[0], corners[0]};
    for (int i = 1; i < 4; i++)
        all = interval_hull(all, (Interval){corners[i], corners[i]});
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
        return interval_within(a, moderate) && interval_within(b, moderate) ? product(a, b) : otherwise;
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

bool expr_is_abs(const Expr *expr)
{
    return expr->kind == EXPR_CALL && strcmp(expr->function, "abs") == 0;
}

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
        return interval_hull(interval_of(variables, expr->operands[1]), interval_of(variables, expr->operands[2]));
    if (expr->kind == EXPR_BINARY)
        return binary_interval(expr->op, interval_of(variables, expr->operands[0]),
                               interval_of(variables, expr->operands[1]), type_interval(expr->type));
    bool negates = expr->kind == EXPR_UNARY && expr->op == OP_NEGATE;
    if (!negates && !expr_is_abs(expr))
        return type_interval(expr->type);
    Interval operand = interval_of(variables, expr->operands[0]);
    return negates ? (Interval){-operand.high, -operand.low} : (Interval){0, MAX(operand.high, -operand.low)};
}

Interval interval_of(GHashTable *variables, const Expr *expr)
{
    if (expr->type->kind != TYPE_INTEGER || (expr->type->bytes > 4 && expr->kind != EXPR_INTEGER))
        return type_interval(expr->type);
    Interval interval = exact_interval(variables, expr);
    return interval_within(interval, type_interval(expr->type)) ? interval : type_interval(expr->type);
}

/* Returns whether the interval grew. */
static bool include(Stepper *stepper, GHashTable *intervals, Variable *variable, Interval value)
{
    Interval *interval = g_hash_table_lookup(intervals, variable);
    if (!interval)
        return g_hash_table_insert(intervals, variable, ir_copy(stepper->ir, &value, sizeof value));
    bool grows = !interval_within(value, *interval);
    *interval = interval_hull(*interval, value);
    return grows;
}

static void set_interval(Stepper *stepper, Variable *variable, Interval value)
{
    if (include(stepper, stepper->now, variable, value))
        g_ptr_array_add(stepper->grown, variable);
    include(stepper, stepper->ever, variable, value);
}

static void step_through(Stepper *stepper, const Stmt *stmt);

/* A loop of unknown length gives up on the intervals that its second turn still enlarges. */
static void step_through_loop(Stepper *stepper, const Stmt *loop)
{
    const Expr *turns = loop->canonical ? expr_collected(loop_trips(loop)) : NULL;
    bool unknown = !turns || turns->kind != EXPR_INTEGER;
    GPtrArray *carried = stmt_assigned_variables(stepper->ir, loop);
    bool grew = true;
    for (int64_t turn = 0; grew && !stepper->failed && (unknown || turn < MAX(turns->integer, 1)); turn++) {
        guint before = stepper->grown->len;
        step_through(stepper, loop->body);
        grew = false;
        for (guint i = before, end = stepper->grown->len; i < end; i++) {
            Variable *variable = stepper->grown->pdata[i];
            grew |= list_has(carried, variable);
            if (unknown && turn > 0 && list_has(carried, variable))
                set_interval(stepper, variable, type_interval(variable->type));
        }
    }
}

/* Assignments only add to an interval, so a branch may be taken as if it always ran. */
static void step_through(Stepper *stepper, const Stmt *stmt)
{
    stepper->failed |= ++stepper->steps > MAX_STEPS;
    Variable *defined = stmt_defined(stmt);
    if (defined) {
        Interval value = stmt->kind == STMT_FOR ? type_interval(defined->type)
                         : stmt->value          ? interval_of(stepper->now, stmt->value)
                                                : (Interval){0, 0};
        if (stmt->kind == STMT_DECLARE)
            g_hash_table_remove(stepper->now, defined);
        else if (!g_hash_table_contains(stepper->now, defined))
            value = type_interval(defined->type); /* it comes in with a value of its own */
        set_interval(stepper, defined, value);
    }
    if (stmt_is_loop(stmt)) {
        step_through_loop(stepper, stmt);
    } else if (stmt->kind == STMT_IF) {
        step_through(stepper, stmt->body);
        step_through(stepper, stmt->otherwise);
    } else if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (Stmt, inner, stmt->statements)
            step_through(stepper, inner);
    }
}

GHashTable *variable_intervals(Ir *ir, const Stmt *code)
{
    Stepper stepper = {ir, ir_table(ir), ir_table(ir), ir_list(ir), 0, false};
    step_through(&stepper, code);
    return stepper.failed ? NULL : stepper.ever;
}
