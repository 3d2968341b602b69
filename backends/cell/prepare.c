/* Gathers what the two programs need of a stage: its regions and their bounds, its code, and the inputs of those. */
#include "aecute/ir/walk.h"
#include "aecute/plan/recurrence.h"
#include "backends/cell/stage.h"

/* The descriptions of more would crowd the data out of the local store; the cache then serves all. */
enum { MAX_REGIONS = 64 };

static bool are_equal(const Expr *a, const Expr *b)
{
    return a == b || (a && b && expr_equal(a, b));
}

bool regions_are_alike(const Region *a, const Region *b)
{
    const Array *first = a->array, *second = b->array;
    bool alike = first != second && are_equal(first->base, second->base) && first->table == second->table &&
                 first->rank == second->rank && a->read == b->read && a->written == b->written &&
                 a->written_whole == b->written_whole && !a->uses == !b->uses && first->summed == second->summed;
    for (int d = 0; alike && d < first->rank; d++)
        alike = are_equal(a->first[d], b->first[d]) && are_equal(a->last[d], b->last[d]);
    return alike;
}

bool region_is_irregular(const Region *region)
{
    bool is_irregular = false;
    for (int d = 0; d < region->array->rank; d++)
        is_irregular |= !region->first[d] || !region->last[d];
    return is_irregular;
}

int edge_axis(const Stage *stage, const Region *region)
{
    for (int axis = 0; stage->recurrence && axis < stage->rank; axis++)
        FOR_EACH (Carried, carried, axis ? stage->recurrence->across : stage->recurrence->down)
            if (carried->edge->layout->array == region->array)
                return axis;
    return -1;
}

bool is_read_at_border(const Stage *stage, const Region *region)
{
    if (!stage->recurrence || !region->read || !region->written || edge_axis(stage, region) >= 0)
        return false;
    int loads = 0;
    FOR_EACH_EXPR (expr, stage->recurrence->interior)
        loads += expr->kind == EXPR_ACCESS && expr->layout->array == region->array;
    FOR_EACH_STMT (stmt, stage->recurrence->interior)
        loads -= stmt->target && stmt->target->kind == EXPR_ACCESS && stmt->target->layout->array == region->array;
    return !loads;
}

static GPtrArray *ordered_regions(Ir *ir, const Stage *stage)
{
    GPtrArray *ordered = ir_list(ir);
    if (!stage->arrays->len)
        return ordered;
    FOR_EACH (Region, region, stage_regions(ir, stage)) {
        guint place = 0;
        region->written_whole |= edge_axis(stage, region) >= 0;
        while (place < ordered->len && !regions_are_alike(ordered->pdata[place], region))
            place++;
        while (place < ordered->len && regions_are_alike(ordered->pdata[place], region) &&
               ((Region *)ordered->pdata[place])->array->offset < region->array->offset)
            place++;
        g_ptr_array_insert(ordered, (int)place, region);
    }
    return ordered->len > MAX_REGIONS ? ir_list(ir) : ordered;
}

static Reductions lowered_reductions(Lowering *lowering, const Reductions *reductions)
{
    return (Reductions){.partials = lowered_variables(lowering, reductions->partials),
                        .totals = lowered_variables(lowering, reductions->totals),
                        .before = stmt_block(lowering->ir),
                        .start = lowered_stmt(lowering, reductions->start),
                        .merge = lowered_stmt(lowering, reductions->merge),
                        .after = stmt_block(lowering->ir),
                        .regroups_floats = reductions->regroups_floats};
}

static void add_bounds(CellStage *stage)
{
    Ir *ir = stage->site->ir;
    FOR_EACH (Region, region, stage->regions) {
        for (int d = 0; d < 2 * region->array->rank; d++) {
            Expr *bound = (d % 2 ? region->last : region->first)[d / 2];
            g_ptr_array_add(stage->bounds, bound ? lowered_expr(&stage->lowering, bound)
                                                 : expr_index(ir, d % 2 ? INT64_MAX : -INT64_MAX));
        }
        g_ptr_array_add(stage->uses,
                        region->uses ? lowered_expr(&stage->lowering, region->uses) : expr_bool(ir, false));
    }
}

static bool is_view_variable(const View *view, const Variable *variable)
{
    bool found = variable == view->data || variable == view->stored || variable == view->origin;
    for (int d = 0; d < MAX_RANK; d++)
        found |= variable == view->pitch[d];
    return found;
}

/* Whether the runtime or the function itself gives it a value. */
static bool is_given(const CellStage *stage, const Variable *variable)
{
    const Variable *original = g_hash_table_lookup(stage->lowering.originals, variable);
    const Stage *planned = stage->site->stage;
    bool given = variable->constants || list_has(stage->reductions.partials, variable) ||
                 list_has(stage->reductions.totals, variable);
    for (int axis = 0; axis < planned->rank; axis++)
        given |= variable == planned->axes[axis].tile_first || variable == planned->axes[axis].tile_end;
    for (guint i = 0; i < stage->regions->len; i++) {
        given |= is_view_variable(&stage->views[i], original ? original : variable);
        for (int d = 0; d < MAX_RANK; d++)
            given |= variable == ((Region *)stage->regions->pdata[i])->indices[d];
    }
    return given;
}

static void find_inputs(CellStage *stage)
{
    Ir *ir = stage->site->ir;
    Stmt *all = stmt_block(ir);
    stmt_append(all, stage->reductions.start);
    stmt_append(all, stage->reductions.merge);
    stmt_append(all, stage->anywhere);
    stmt_append(all, stmt_evaluate(stage->local_bytes));
    FOR_EACH (TileCode, tile, stage->resident)
        stmt_append(all, stmt_if(tile->when, tile->code, NULL));
    FOR_EACH (Expr, bound, stage->bounds)
        stmt_append(all, stmt_evaluate(bound));
    FOR_EACH (Expr, uses, stage->uses)
        stmt_append(all, stmt_evaluate(uses));
    FOR_EACH (Variable, variable, stmt_free_variables(ir, all))
        if (!is_given(stage, variable))
            g_ptr_array_add(stage->inputs, variable);
}

CellStage *cell_stage_new(const StageSite *site)
{
    Ir *ir = site->ir;
    CellStage *stage =
        IR_NEW(ir, CellStage, .site = site, .regions = ordered_regions(ir, site->stage), .resident = ir_list(ir),
               .local_bytes = expr_index(ir, 0), .bounds = ir_list(ir), .uses = ir_list(ir), .inputs = ir_list(ir));
    stage->streamed = ir_list(ir);
    stage->views = views_new(ir, stage->regions);
    stage->lowering = lowering_new(ir, site->prefix, stage->regions);
    stage->reductions = lowered_reductions(&stage->lowering, site->stage->reductions);
    add_resident_code(stage);
    add_general_code(stage);
    add_bounds(stage);
    find_inputs(stage);
    return stage;
}
