/* Moves parallel loops out of the loops that only add to their elements, and joins them to their neighbours.
 *
 * Both steps keep the order of all that happens for one value of the moved counter. So the result is right if each
 * moved loop turns out to be parallel where it then stands, which is asked once, at the end. */
#include "aecute/plan/interchange.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"

typedef struct {
    Ir *ir;
    const Planner *planner;
    Stmt *core;
    GPtrArray *moved; /* Variable: the counters of those loops */
} Mover;

static bool is_plain_loop(const Stmt *stmt)
{
    return stmt->canonical && !stmt->stop;
}

/* How many statements at the top of the loop's body declare values that could as well be computed later. */
static guint leading_values(Effects *effects, const Stmt *loop)
{
    guint count = 0;
    FOR_EACH (Stmt, stmt, loop->body->statements) {
        if (stmt->kind != STMT_DECLARE || !g_hash_table_contains(effects->definitions, stmt->variable) ||
            !effects_is_stable(effects, stmt->value) || expr_contains(stmt->value, EXPR_CHECKED))
            break;
        count++;
    }
    return count;
}

/* Whether every turn of `outer` stores to the same elements, which differ along `inner`. */
static bool accumulates(Effects *effects, const Stmt *outer, const Stmt *inner)
{
    FOR_EACH (Expr, store, effects->stores) {
        const Expr *place = effects_expand(effects, store);
        if (expr_uses(place, outer->variable) || !expr_uses(place, inner->variable))
            return false;
    }
    return effects->stores->len;
}

static bool sink(Mover *mover, Stmt *outer)
{
    Effects *effects = effects_of(mover->ir, outer, mover->core);
    GPtrArray *statements = outer->body->statements;
    if (!is_plain_loop(outer) || leading_values(effects, outer) + 1 != statements->len)
        return false;
    Stmt *inner = statements->pdata[statements->len - 1];
    if (!is_plain_loop(inner) || !accumulates(effects, outer, inner) || !effects_is_stable(effects, outer->value) ||
        !effects_is_stable(effects, outer->limit) || !may_share_band(mover->planner, outer, inner) ||
        stmt_assigned_variables(mover->ir, outer)->len)
        return false;
    Expr *first = effects_outside_form(effects, inner->value), *end = effects_outside_form(effects, inner->limit);
    if (!first || !end || expr_may_trap(first) || expr_may_trap(end))
        return false;

    Stmt *summing = ir_copy(mover->ir, outer, sizeof *outer);
    g_ptr_array_remove(statements, inner);
    stmt_extend(summing->body, inner->body);
    *outer = *inner;
    outer->value = first;
    outer->limit = end;
    outer->body = stmt_as_block(mover->ir, summing);
    list_add_once(mover->moved, outer->variable);
    sink(mover, summing);
    return true;
}

/* Joins the loops that are all the rest of the body, if they have the same bounds and one has been moved. */
static void join_inner_loops(Mover *mover, Stmt *loop)
{
    Effects *effects = effects_of(mover->ir, loop, mover->core);
    GPtrArray *statements = loop->body->statements;
    guint start = leading_values(effects, loop);
    if (start + 2 > statements->len || stmt_assigned_variables(mover->ir, loop)->len)
        return;
    Stmt *first = statements->pdata[start];
    bool wanted = false;
    for (guint i = start; i < statements->len; i++) {
        const Stmt *other = statements->pdata[i];
        if (!is_plain_loop(other) || expr_may_trap(other->value) || expr_may_trap(other->limit) ||
            !expr_equal(effects_expand(effects, other->value), effects_expand(effects, first->value)) ||
            !expr_equal(effects_expand(effects, other->limit), effects_expand(effects, first->limit)))
            return;
        wanted |= list_has(mover->moved, other->variable);
    }
    while (wanted && start + 1 < statements->len) {
        const Stmt *other = g_ptr_array_steal_index(statements, start + 1);
        stmt_replace(other->body, other->variable, expr_variable(first->variable));
        stmt_extend(first->body, other->body);
        list_add_once(mover->moved, first->variable);
    }
    if (wanted)
        join_inner_loops(mover, first);
}

static void rearrange(Mover *mover, Stmt *loop)
{
    FOR_EACH (Stmt, inner, loop->body->statements)
        if (is_plain_loop(inner))
            rearrange(mover, inner);
    join_inner_loops(mover, loop);
    sink(mover, loop);
}

Draft *with_sums_inside(Draft *draft)
{
    Ir *ir = draft->planner->ir;
    if (draft->rolled || draft->carries[0] || draft->carries[1] || draft->summed->len ||
        draft->core->statements->len != 1 || !is_plain_loop(draft->core->statements->pdata[0]) ||
        stmt_contains(draft->core, STMT_ANNOTATION))
        return draft;
    Mover mover = {ir, draft->planner, stmt_duplicate(ir, draft->core), ir_list(ir)};
    rearrange(&mover, mover.core->statements->pdata[0]);
    if (!mover.moved->len)
        return draft;
    tighten_nest(ir, mover.core->statements->pdata[0]);
    Draft *moved = redrafted(draft, mover.core);
    if (moved->rank <= draft->rank || moved->rolled || moved->carries[0] || moved->carries[1] || moved->summed->len)
        return draft;
    FOR_EACH (Loop, loop, moved->model->loops)
        if (loop->depth > moved->rank && list_has(mover.moved, loop->stmt->variable) && why_in_order(moved, loop))
            return draft;
    return moved;
}

Draft *redrafted(const Draft *draft, Stmt *core)
{
    const Planner *planner = draft->planner;
    Ir *ir = planner->ir;
    Draft *other = IR_NEW(ir, Draft, .planner = planner, .setup = stmt_duplicate(ir, draft->setup), .core = core,
                          .finish = stmt_duplicate(ir, draft->finish), .cells = draft->cells, .summed = ir_list(ir),
                          .model = model_build(planner->isl, ir, core, planner->assumptions, false));
    choose_band(other);
    return other;
}
