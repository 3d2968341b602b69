/* Frees a loop of the scalars whose values follow from its counter. */
#include "aecute/passes/closed_forms.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "aecute/passes/passes.h"

/* Follows one variable through an iteration. */
typedef struct {
    Effects *effects;
    GHashTable *advances; /* for it and for copies of it: how far each is beyond its value at the start */
    Subscript unit;       /* of a pointer: what one step is */
    int bytes;            /* the variable's */
    bool may_wrap;        /* a wider sum is converted back, which unlike an overflow is defined */
} Tracker;

static Expr *fixed_amount(const Tracker *tracker, Expr *amount)
{
    Expr *form = expr_contains(amount, EXPR_ACCESS) ? NULL : effects_outside_form(tracker->effects, amount);
    return form && !expr_may_trap(form) ? form : NULL;
}

/* The type in which steps add up: unsigned ones wrap, signed ones must not overflow on the way. */
static const Type *sum_type(const Type *type)
{
    return type->kind == TYPE_POINTER || type->is_signed ? type_index(type->ir) : type;
}

static Expr *advance_of(Tracker *tracker, Expr *expr)
{
    if (expr->kind == EXPR_VARIABLE)
        return g_hash_table_lookup(tracker->advances, expr->variable);
    if (expr->kind == EXPR_ADDRESS) {
        Place place = place_of(expr);
        Subscript *step = &place.subscripts[0];
        Expr *from = advance_of(tracker, place.base);
        if (!from || place.rank != 1 || place.offset || !fixed_amount(tracker, step->index) ||
            expr_uses_any(step->pitch, tracker->effects->changed) ||
            (tracker->unit.pitch && !expr_equal(subscript_stride(step), subscript_stride(&tracker->unit))))
            return NULL;
        tracker->unit = *step;
        return expr_add(from, fixed_amount(tracker, step->index));
    }
    if (expr->kind == EXPR_CONVERT && expr->type->is_signed && expr->operands[0]->type->is_signed &&
        expr->type->kind == TYPE_INTEGER && expr->operands[0]->type->kind == TYPE_INTEGER &&
        expr->type->bytes >= tracker->bytes) {
        Expr *advance = advance_of(tracker, expr->operands[0]);
        tracker->may_wrap |= advance && expr->type->bytes < expr->operands[0]->type->bytes;
        return advance;
    }
    if (!expr_is_binary(expr, OP_ADD) && !expr_is_binary(expr, OP_SUBTRACT))
        return NULL;
    for (int side = 0; side < (expr->op == OP_ADD ? 2 : 1); side++) {
        Expr *from = advance_of(tracker, expr->operands[side]);
        Expr *amount = from ? fixed_amount(tracker, expr->operands[!side]) : NULL;
        if (amount)
            return expr_binary(expr->op, from, expr_convert(from->type, amount));
    }
    return NULL;
}

static Expr *step_of(Tracker *tracker, const Stmt *loop, Variable *variable)
{
    g_hash_table_insert(tracker->advances, variable, expr_integer(sum_type(variable->type), 0));
    FOR_EACH (Stmt, stmt, loop->body->statements) {
        bool plain = (stmt->kind == STMT_ASSIGN || stmt->kind == STMT_DECLARE) && stmt->value && stmt_defined(stmt);
        Expr *advance = plain ? advance_of(tracker, stmt->value) : NULL;
        FOR_EACH_STMT (inner, stmt)
            g_hash_table_remove(tracker->advances, stmt_defined(inner));
        if (advance)
            g_hash_table_insert(tracker->advances, stmt_defined(stmt), advance);
    }
    return g_hash_table_lookup(tracker->advances, variable);
}

static Expr *stepped(const Tracker *tracker, Variable *variable, Expr *step, Expr *times)
{
    Expr *distance = expr_multiply(expr_convert(step->type, times), step);
    if (variable->type->kind != TYPE_POINTER)
        return expr_convert(variable->type, expr_add(expr_convert(step->type, expr_variable(variable)), distance));
    Subscript subscript = {distance, tracker->unit.pitch, expr_index(step->type->ir, 0), tracker->unit.bytes};
    return expr_address(&(Place){.base = expr_variable(variable), .rank = 1, .subscripts = {subscript}});
}

static void close_induction(Ir *ir, Stmt *loop, Variable *variable, Stmt *after)
{
    const Type *type = variable->type;
    if (type->kind != TYPE_POINTER && (type->kind != TYPE_INTEGER || type->bytes < (int)sizeof(int) || type->bytes > 8))
        return;
    Tracker tracker = {effects_of(ir, loop, loop), ir_table(ir), {0}, type->bytes, false};
    Expr *step = step_of(&tracker, loop, variable);
    if (!step || (type->kind == TYPE_POINTER && !tracker.unit.pitch))
        return;
    Variable *start = variable_clone(variable), *running = variable_clone(variable);
    start->fits = type->kind == TYPE_INTEGER && type->is_signed && !tracker.may_wrap;
    stmt_replace(loop->body, variable, expr_variable(running));
    Expr *done = expr_subtract(expr_variable(loop->variable), loop->value);
    g_ptr_array_insert(loop->body->statements, 1, stmt_declare(start, stepped(&tracker, variable, step, done)));
    g_ptr_array_insert(loop->body->statements, 2, stmt_declare(running, expr_variable(start)));
    Expr *trips = expr_binary(OP_MAX, loop_trips(loop), expr_index(ir, 0));
    stmt_append(after, stmt_assign(expr_variable(variable), stepped(&tracker, variable, step, trips)));
}

/* `stmt` as the last iteration would run it, if it is `variable = e` under conditions that the loop leaves alone. */
static Stmt *at_last_iteration(Effects *effects, const Stmt *loop, const Stmt *stmt)
{
    if (stmt->kind == STMT_IF) {
        Expr *condition = effects_outside_form(effects, stmt->value);
        if (!condition || expr_may_trap(condition) || stmt->body->statements->len != 1 ||
            !stmt_is_empty(stmt->otherwise))
            return NULL;
        Stmt *body = at_last_iteration(effects, loop, stmt->body->statements->pdata[0]);
        return body ? stmt_if(condition, body, NULL) : NULL;
    }
    if (stmt->kind != STMT_ASSIGN)
        return NULL;
    Expr *value = expr_replace(effects_expand(effects, stmt->value), loop->variable, expr_plus(loop->limit, -1));
    value = expr_may_trap(value) ? NULL : effects_outside_form(effects, value);
    return value ? stmt_assign(stmt->target, value) : NULL;
}

static void close_last_value(Ir *ir, Stmt *loop, Variable *variable, Stmt *after)
{
    if (stmt_reads(loop, variable))
        return;
    Effects *effects = effects_of(ir, loop, loop);
    Stmt *kept = stmt_block(ir), *moved = stmt_block(ir);
    FOR_EACH (Stmt, stmt, loop->body->statements) {
        if (!g_hash_table_contains(stmt_changed(ir, stmt), variable)) {
            stmt_append(kept, stmt);
            continue;
        }
        Stmt *last = at_last_iteration(effects, loop, stmt);
        if (!last)
            return;
        stmt_append(moved, stmt_if(expr_binary(OP_LESS, loop->value, loop->limit), last, NULL));
    }
    loop->body = kept;
    stmt_extend(after, moved);
}

void close_forms(Ir *ir, Stmt *loop, Stmt *after)
{
    /* Last values first: they may read what is stepped only while it still counts as varying. */
    FOR_EACH (Variable, variable, stmt_assigned_variables(ir, loop))
        close_last_value(ir, loop, variable, after);
    Stmt *steps = stmt_block(ir);
    FOR_EACH (Variable, variable, stmt_assigned_variables(ir, loop)) {
        Stmt *step = stmt_block(ir);
        close_induction(ir, loop, variable, step);
        /* A later step may be in terms of an earlier variable's value before the loop. */
        stmt_extend(step, steps);
        steps = step;
    }
    stmt_extend(after, steps);
}
