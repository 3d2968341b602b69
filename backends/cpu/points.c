/* Makes stages of the assignments in a time loop that touch what its stages store. */
#include "backends/cpu/points.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/draft.h"

typedef struct {
    Ir *ir;
    Plan *plan;
    GPtrArray *stores; /* Expr: of the loop's stages */
    GPtrArray *stages; /* the new ones */
    Variable *counter; /* of the stage in hand */
} Finder;

static bool is_on_the_grid(const Finder *finder, const Expr *expr)
{
    if (expr->kind != EXPR_ACCESS || expr->type->kind == TYPE_POINTER || !expr->layout->rank)
        return false;
    FOR_EACH (Expr, store, finder->stores)
        if (store->type == expr->type && effects_may_meet(finder->plan->planner->effects, store, expr))
            return true;
    return false;
}

static bool is_point(const Finder *finder, const Stmt *stmt)
{
    if (stmt->kind != STMT_ASSIGN || stmt->target->kind != EXPR_ACCESS || !stmt->target->layout->rank)
        return false;
    FOR_EACH_EXPR (expr, stmt)
        if (is_on_the_grid(finder, expr))
            return true;
    return false;
}

/* The counter is always 0, but a place that depends on it is not loaded ahead by the setup. */
static Expr *at_counter(const Finder *finder, const Expr *access)
{
    Place place = place_of(access);
    Subscript *last = &place.subscripts[place.rank - 1];
    last->index = expr_add(last->index, expr_as_index(expr_variable(finder->counter)));
    return expr_at(expr_access(access->type, &place), access->at);
}

static Expr *move_to_counter(Expr *expr, void *finder)
{
    return is_on_the_grid(finder, expr) ? at_counter(finder, expr) : expr;
}

static Stage *stage_of_point(Finder *finder, const Stmt *point)
{
    Ir *ir = finder->ir;
    const Type *type = type_integer(ir, sizeof(int), true);
    finder->counter = variable_new(type, "point");
    Stmt *store = stmt_duplicate(ir, point);
    stmt_rewrite(store, move_to_counter, finder);
    if (!is_on_the_grid(finder, point->target))
        store->target = at_counter(finder, store->target);
    Stmt *loop = stmt_for(finder->counter, expr_integer(type, 0), expr_integer(type, 1), store);
    loop->canonical = false;
    loop->at = point->at;
    Stage *stage = build_stage(draft_stage(finder->plan->planner, loop), loop);
    if (!stage->rank || stage->obstacle)
        return NULL;
    stage->optional = true;
    /* Vector code would only take time to compile. */
    FOR_EACH (Version, version, stage->versions)
        FOR_EACH_STMT (stmt, version->tile)
            stmt->parallel = false;
    return stage;
}

static void replace_points(Finder *finder, const Stmt *control)
{
    GPtrArray *points = ir_list(finder->ir);
    FOR_EACH_STMT (stmt, control)
        if (is_point(finder, stmt))
            g_ptr_array_add(points, stmt);
    FOR_EACH (Stmt, point, points) {
        Stage *stage = stage_of_point(finder, point);
        if (!stage)
            continue;
        Stmt *either = stmt_block(finder->ir);
        stand_in(finder->plan, stage, ir_copy(finder->ir, point, sizeof *point), either);
        *point = *either;
        g_ptr_array_add(finder->stages, stage);
    }
}

GPtrArray *stand_in_for_points(Ir *ir, Plan *plan, Stmt *loop)
{
    Finder finder = {ir, plan, ir_list(ir), ir_list(ir), NULL};
    FOR_EACH_STMT (stmt, loop)
        if (stmt->kind == STMT_STAGE)
            g_ptr_array_extend(finder.stores, effects_of(ir, stmt->stage->original, stmt->stage->original)->stores,
                               NULL, NULL);
    replace_points(&finder, loop);
    return finder.stages;
}
