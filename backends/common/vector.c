/* Turns the control of a loop's body into masks, so that its iterations can run as lanes. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_widen.h"

/* A branch with more nodes than this is worth skipping when no lane takes it. */
enum { MAX_SPECULATED = 48 };

static void widen_stmt(Widener *widener, const Stmt *stmt);

static bool varies(const Widener *widener, const Expr *expr)
{
    return expr_varies(&widener->varying, expr);
}

static void widen_into(const Widener *widener, Stmt *block, const Stmt *stmt)
{
    Widener inner = widener_within(widener, block);
    widen_stmt(&inner, stmt);
}

static void declare(Widener *widener, Variable *variable, Expr *value)
{
    if (!variable_varies(&widener->varying, variable)) {
        stmt_append(widener->block, stmt_declare(variable, value));
        return;
    }
    Expr *vector = value ? widen(widener, value) : vector_zero(variable->type);
    g_hash_table_insert(widener->vectors, variable, stmt_let(widener->block, variable->name, vector));
}

static void assign(Widener *widener, Expr *target, Expr *value)
{
    if (target->kind == EXPR_ACCESS) {
        widen_store(widener, target, value);
        return;
    }
    if (varies(widener, target)) {
        bool keeps_idle_lanes =
            widener->depth > variable_depth(&widener->varying, target->variable) ||
            (widener->lanes->active && !g_hash_table_contains(widener->varying.depths, target->variable));
        target = widen(widener, target);
        value = widen(widener, value);
        if (keeps_idle_lanes)
            value = expr_select(widener->mask, value, target);
    }
    stmt_append(widener->block, stmt_assign(target, value));
}

static bool runs_without_lanes(const Widener *widener, const Stmt *branch)
{
    int nodes = 0;
    FOR_EACH_STMT (stmt, branch) {
        if (stmt_is_loop(stmt))
            return false;
        FOR_EACH_SLOT (slot, stmt) {
            FOR_EACH_PART (part, *slot)
                nodes++;
            if (nodes > MAX_SPECULATED || !is_harmless(widener, *slot))
                return false;
        }
    }
    return true;
}

static void widen_branch(const Widener *widener, Expr *condition, const Stmt *branch)
{
    if (stmt_is_empty(branch))
        return;
    Widener inner = widener_where(widener, condition);
    if (!runs_without_lanes(widener, branch))
        widener_guard(&inner);
    widen_stmt(&inner, branch);
}

static void widen_if(Widener *widener, const Stmt *stmt)
{
    if (!varies(widener, stmt->value)) {
        note_evaluated(widener, stmt->value);
        Stmt *branch = stmt_append(widener->block, stmt_if(stmt->value, NULL, NULL));
        widen_into(widener, branch->body, stmt->body);
        widen_into(widener, branch->otherwise, stmt->otherwise);
        return;
    }
    Expr *condition = widen(widener, stmt->value);
    note_evaluated(widener, stmt->value);
    if (!stmt_is_empty(stmt->otherwise))
        condition = stmt_let(widener->block, "condition", condition);
    widen_branch(widener, condition, stmt->body);
    widen_branch(widener, expr_not(condition), stmt->otherwise);
}

/* Leaves active only the lanes in which `condition` holds. */
static void keep_lanes(Widener *widener, Expr *condition)
{
    Expr *holds = widen(widener, condition);
    stmt_append(widener->block, stmt_assign(widener->mask, expr_and(widener->mask, holds)));
}

static void advance_counter(Widener *widener, const Stmt *loop)
{
    Expr *counter = expr_variable(loop->variable);
    const Type *wrapping = type_integer(widener->ir, MAX(counter->type->bytes, 4), false);
    Expr *sum = expr_add(expr_convert(wrapping, counter), expr_convert(wrapping, loop->step));
    assign(widener, counter, expr_convert(counter->type, sum));
}

/* The loop runs until its last lane has left it. */
static void widen_divergent_loop(Widener *widener, const Stmt *loop)
{
    Expr *condition = loop->value;
    if (loop->kind == STMT_FOR) {
        Expr *counter = expr_variable(loop->variable);
        if (loop->declares)
            declare(widener, loop->variable, loop->value);
        else
            assign(widener, counter, loop->value);
        condition = expr_binary(loop->compare, expr_convert(loop->limit->type, counter), loop->limit);
    }
    Widener inner = widener_where(widener, widen(widener, condition));
    inner.block = stmt_append(widener->block, stmt_while(mask_any(inner.mask), NULL))->body;
    widen_into(&inner, inner.block, loop->body);
    if (loop->stop) {
        keep_lanes(&inner, expr_not(loop->stop));
        if (loop->kind == STMT_FOR || !is_harmless(&inner, condition))
            widener_guard(&inner);
    }
    if (loop->kind == STMT_FOR)
        advance_counter(&inner, loop);
    keep_lanes(&inner, condition);
}

static void widen_loop(Widener *widener, const Stmt *loop)
{
    bool counts_alike =
        loop->kind == STMT_FOR && !variable_varies(&widener->varying, loop->variable) && !varies(widener, loop->limit);
    bool diverges = stmt_diverges(&widener->varying, loop);
    if (diverges && !counts_alike) {
        widen_divergent_loop(widener, loop);
        return;
    }
    Widener inner = diverges ? widener_where(widener, vector_all(widener->ir)) : *widener;
    Stmt *copy = stmt_append(widener->block, ir_copy(widener->ir, loop, sizeof *loop));
    copy->parallel = false;
    inner.block = copy->body = stmt_block(widener->ir);
    widen_into(&inner, copy->body, loop->body);
    if (diverges) {
        keep_lanes(&inner, expr_not(loop->stop));
        copy->stop = expr_not(mask_any(inner.mask));
    }
}

static void widen_stmt(Widener *widener, const Stmt *stmt)
{
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (Stmt, inner, stmt->statements)
            widen_stmt(widener, inner);
    } else if (stmt->kind == STMT_IF) {
        widen_if(widener, stmt);
    } else if (stmt_is_loop(stmt)) {
        widen_loop(widener, stmt);
    } else {
        if (stmt->kind == STMT_DECLARE)
            declare(widener, stmt->variable, stmt->value);
        else
            assign(widener, stmt->target, stmt->value);
        FOR_EACH_SLOT (slot, stmt)
            note_evaluated(widener, *slot);
    }
}

Stmt *vectorize(Ir *ir, const Stmt *body, const Lanes *lanes)
{
    Widener widener = {.ir = ir,
                       .lanes = lanes,
                       .varying = varying_in_lanes(ir, body, lanes),
                       .vectors = ir_table(ir),
                       .assigned = vector_assigned(ir, body),
                       .block = stmt_block(ir),
                       .mask = lanes->active ? lanes->active : vector_all(ir)};
    if (lanes->spread)
        FOR_EACH (Variable, variable, stmt_free_variables(ir, body))
            g_hash_table_insert(widener.vectors, variable, g_hash_table_lookup(lanes->spread, variable));
    widen_stmt(&widener, body);
    return widener.block;
}
