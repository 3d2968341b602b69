/* Puts the loops of a tile in the order that suits vectors. */
#include "backends/common/vector_order.h"

#include "aecute/ir/walk.h"
#include "backends/common/vector_tidy.h"

typedef struct {
    Ir *ir;
    Stmt **band;
    int rank;
} Nest;

bool is_free_loop(const Stmt *loop)
{
    return loop->parallel && loop->canonical && !loop->stop;
}

Stmt *sole_inner_statement(const Stmt *block)
{
    return block && block->statements->len == 1 ? block->statements->pdata[0] : NULL;
}

static int unit_strides(const Stmt *body, const Variable *counter)
{
    int count = 0;
    FOR_EACH_EXPR (expr, body) {
        const Expr *step = expr->kind == EXPR_ACCESS ? access_step(expr, counter) : NULL;
        count += step && step->kind == EXPR_INTEGER && ABS(step->integer) == expr->type->bytes;
    }
    return count;
}

static bool can_exchange(Ir *ir, const Stmt *outer, const Stmt *inner)
{
    return outer->canonical && !outer->stop && is_free_loop(inner) && !inner->loads_ahead &&
           !expr_uses(inner->value, outer->variable) && !expr_uses(inner->limit, outer->variable) &&
           !expr_may_trap(inner->value) && !expr_may_trap(inner->limit) && stmt_assigned_variables(ir, outer)->len == 0;
}

static void exchange(const Nest *nest, Stmt *outer, Stmt *inner)
{
    Stmt was_outer = *outer, *body = inner->body;
    *outer = *inner;
    *inner = was_outer;
    outer->body = was_outer.body;
    inner->body = body;
    for (int axis = 0; axis < nest->rank; axis++)
        if (nest->band[axis] == outer || nest->band[axis] == inner)
            nest->band[axis] = nest->band[axis] == outer ? inner : outer;
}

/* Whether `outer` only updates, again and again, elements that the iterations of `inner` have to themselves. */
static bool accumulates_across(const Stmt *outer, const Stmt *inner)
{
    bool stores = false;
    FOR_EACH_STMT (stmt, inner->body)
        if (vector_stored(stmt)) {
            if (expr_uses(stmt->target, outer->variable) || !has_elements_of_its_own(inner, stmt->target))
                return false;
            stores = true;
        }
    return stores && !outer->parallel;
}

/* Gives each of the loops in a parallel loop's body its own copy of that loop, so that their rows can be jammed. */
static void distribute(const Nest *nest, Stmt *outer)
{
    const Stmt *deepest = NULL;
    FOR_EACH (Stmt, stmt, outer->body->statements) {
        if (stmt->kind != STMT_FOR)
            return;
        const Stmt *inner = sole_inner_statement(stmt->body);
        if (stmt->parallel ? stmt_has_loop(stmt->body) : inner && inner->parallel)
            deepest = stmt;
    }
    if (!deepest || outer->body->statements->len == 1 || stmt_assigned_variables(nest->ir, outer)->len)
        return;
    Stmt *loops = stmt_block(nest->ir);
    FOR_EACH (Stmt, stmt, outer->body->statements) {
        Stmt *copy = stmt_append(loops, ir_copy(nest->ir, outer, sizeof *outer));
        copy->body = stmt_as_block(nest->ir, stmt);
        for (int axis = 0; stmt == deepest && axis < nest->rank; axis++)
            nest->band[axis] = nest->band[axis] == outer ? copy : nest->band[axis];
    }
    *outer = *loops;
}

void reorder_loops(Ir *ir, Stmt *code, Stmt **band, int rank)
{
    const Nest *nest = &(Nest){ir, band, rank};
    FOR_EACH_STMT (outer, code)
        if (is_free_loop(outer) && !expr_may_trap(outer->value) && !expr_may_trap(outer->limit))
            distribute(nest, outer);
    FOR_EACH_STMT (outer, code) {
        Stmt *inner = is_free_loop(outer) ? sole_inner_statement(outer->body) : NULL;
        if (!inner)
            continue;
        Stmt *innermost = inner->kind == STMT_FOR ? sole_inner_statement(inner->body) : NULL;
        if (innermost && can_exchange(nest->ir, inner, innermost) && accumulates_across(inner, innermost))
            exchange(nest, inner, innermost);
        if (can_exchange(nest->ir, outer, inner) &&
            unit_strides(inner->body, outer->variable) > unit_strides(inner->body, inner->variable))
            exchange(nest, outer, inner);
    }
}
