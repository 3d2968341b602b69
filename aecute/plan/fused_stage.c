/* Builds the launch of a fused stage from those of its members: the setup, its requirements, the arrays and the band.
 */
#include "aecute/ir/walk.h"
#include "aecute/passes/cells.h"
#include "aecute/plan/pipeline.h"
#include "aecute/plan/reach.h"

static void require(Stage *stage, Expr *condition, const char *reason)
{
    FOR_EACH (Stmt, stmt, stage->setup->statements)
        if (stmt->kind == STMT_REQUIRE && expr_equal(stmt->value, condition))
            return;
    if (!expr_is_integer(condition, true))
        stmt_append(stage->setup, stmt_require(condition, reason));
}

static bool has_results(const Member *member)
{
    FOR_EACH (Use, use, member->uses)
        if (use->array->written && !use->flow->dropped)
            return true;
    return false;
}

/* The band is the hull of the members that have results of their own. The others run as far as those need. */
static void add_axis(Pipeline *pipeline, Stage *stage, int axis)
{
    Ir *ir = pipeline->ir;
    Expr *first = NULL, *end = NULL;
    Axis *fused = &stage->axes[axis];
    FOR_EACH (Member, member, pipeline->members) {
        require(stage, expr_binary(OP_LESS, member->first[axis], member->end[axis]), "a loop is empty");
        if (!has_results(member) && member != pipeline->members->pdata[pipeline->members->len - 1])
            continue;
        first = extreme_of(OP_MIN, first, member->first[axis]);
        end = extreme_of(OP_MAX, end, member->end[axis]);
        const Axis *own = &member->stage->axes[member->own_axis[axis]];
        if (!fused->requested || !expr_is_integer(own->requested, 0) || expr_is_integer(fused->requested, 0))
            *fused = *own;
    }
    pipeline->first[axis] = first;
    pipeline->end[axis] = end;
    fused->first = stmt_let(stage->setup, fused->first->name, first)->variable;
    fused->end = stmt_let(stage->setup, fused->end->name, end)->variable;
    fused->tile_first = variable_new(type_index(ir), fused->tile_first->name);
    fused->tile_end = variable_new(type_index(ir), fused->tile_end->name);
}

/* Those that are not constants get variables, which keeps the tile's bounds affine. */
static void settle_halos(const Pipeline *pipeline, Stage *stage)
{
    GHashTable *named = expr_table(pipeline->ir);
    FOR_EACH (Member, member, pipeline->members)
        for (int axis = 0; axis < pipeline->rank; axis++) {
            Expr **sides[] = {&member->halo.before[axis], &member->halo.after[axis]};
            for (int side = 0; side < 2; side++) {
                Expr *halo = *sides[side];
                if (halo->kind != EXPR_INTEGER && !g_hash_table_contains(named, halo))
                    g_hash_table_insert(named, halo, stmt_let(stage->setup, "halo", halo));
                *sides[side] = halo->kind == EXPR_INTEGER ? halo : g_hash_table_lookup(named, halo);
            }
            require(stage,
                    expr_binary(OP_LESS_EQUAL, expr_add(*sides[0], *sides[1]), expr_index(pipeline->ir, WIDEST_HALOS)),
                    "a halo is too wide");
        }
}

static void require_coverage(const Pipeline *pipeline, Stage *stage, const Use *use)
{
    Expr *covered = expr_bool(pipeline->ir, true);
    const Array *own = use->array;
    for (int d = 0; d < own->rank; d++) {
        if (use->flow->dimensions[d].axis < 0)
            continue;
        if (!use->overreaches[d][0])
            covered = expr_and(covered, expr_binary(OP_GREATER_EQUAL, expr_variable(own->first[d]),
                                                    defined_bound(use->definer, d, false)));
        if (!use->overreaches[d][1])
            covered = expr_and(covered,
                               expr_binary(OP_LESS, expr_variable(own->last[d]), defined_bound(use->definer, d, true)));
    }
    require(stage, covered, "a stage reads elements of an intermediate that no earlier one has stored");
}

static Array *array_in_common_terms(const Pipeline *pipeline, const Array *own)
{
    Array *array = ir_copy(pipeline->ir, own, sizeof *own);
    array->diagonals = array->reach = NULL;
    for (int d = 0; d < array->rank; d++)
        array->strides[d] = expr_substitute(own->strides[d], pipeline->same_values);
    if (own->base) {
        array->base = expr_substitute(own->base, pipeline->same_values);
        array->family = own->family > 0 && array->base->kind == EXPR_VARIABLE ? array->base->variable->id : own->family;
    }
    return array;
}

static Array *merge_array(const Pipeline *pipeline, Stage *stage, const Flow *flow, GHashTable *merged)
{
    Array *array = array_in_common_terms(pipeline, flow_array(flow));
    array->table = g_hash_table_lookup(merged, array->table);
    Expr *first[MAX_RANK] = {0}, *last[MAX_RANK] = {0};
    bool has_borders = false;
    FOR_EACH (Use, use, flow->uses) {
        g_hash_table_insert(merged, (void *)use->array, array);
        array->read |= use->array->read;
        has_borders |= reads_borders(use);
        for (int d = 0; d < array->rank; d++)
            if (!expr_equal(array->strides[d], expr_substitute(use->array->strides[d], pipeline->same_values)))
                require(stage, expr_binary(OP_EQUAL, array->strides[d], use->array->strides[d]),
                        "the stages give an array different shapes");
        array->extent = MAX(array->extent, use->array->extent);
        for (int d = 0; d < array->rank; d++) {
            first[d] = extreme_of(OP_MIN, first[d], expr_variable(use->array->first[d]));
            last[d] = extreme_of(OP_MAX, last[d], expr_variable(use->array->last[d]));
        }
    }
    for (int d = 0; flow->uses->len > 1 && d < array->rank; d++) {
        array->first[d] = stmt_let(stage->setup, array->first[d]->name, first[d])->variable;
        array->last[d] = stmt_let(stage->setup, array->last[d]->name, last[d])->variable;
    }
    array->exists &= flow->uses->len == 1 || array->extent == EXTENT_EXACT;
    array->written = flow->written;
    array->read = flow->buffered ? flow->dropped || has_borders : array->read;
    array->scratch = flow->dropped;
    array->hoisted = flow->dropped && !has_borders;
    return array;
}

/* Returns the stage's Array for each of the members'. */
static GHashTable *merge_arrays(const Pipeline *pipeline, Stage *stage)
{
    GHashTable *merged = ir_table(pipeline->ir);
    FOR_EACH (Flow, flow, pipeline->flows) {
        g_ptr_array_add(stage->arrays, merge_array(pipeline, stage, flow, merged));
        FOR_EACH (Use, use, flow->uses)
            if (flow->buffered && !use->defines)
                require_coverage(pipeline, stage, use);
    }
    FOR_EACH (Member, member, pipeline->members)
        FOR_EACH (Array, array, member->stage->arrays)
            if (array->hoisted)
                g_ptr_array_add(stage->arrays, array_in_common_terms(pipeline, array));
    return merged;
}

/* A device would have to read data to learn what it may copy, which a fused stage cannot do ahead. */
static bool needs_inspection(const Stage *stage)
{
    FOR_EACH (Array, array, stage->arrays)
        if (array->extent != EXTENT_EXACT && !array->exists && !array->hoisted)
            return true;
    return false;
}

Stage *build_fused_stage(Pipeline *pipeline, FusionStyle style, const char **obstacle)
{
    Ir *ir = pipeline->ir;
    const Member *first = pipeline->members->pdata[0], *last = pipeline->members->pdata[pipeline->members->len - 1];
    Stage *stage = IR_NEW(ir, Stage, .at = first->stage->at, .original = stmt_block(ir), .setup = stmt_block(ir),
                          .arrays = ir_list(ir), .rank = pipeline->rank, .reductions = last->stage->reductions,
                          .finish = stmt_block(ir), .optional = true, .remarks = ir_list(ir));
    FOR_EACH (Member, member, pipeline->members) {
        stmt_append(stage->original, stmt_duplicate(ir, member->stage->original));
        stmt_extend(stage->setup, stmt_duplicate(ir, member->stage->setup));
        stmt_extend(stage->finish, stmt_duplicate(ir, member->stage->finish));
        stage->work = stage->work ? expr_add(stage->work, member->stage->work) : member->stage->work;
    }
    FOR_EACH (Cell, cell, pipeline->shared_cells)
        require(stage, cell->used, "a loop is empty");
    for (int axis = 0; axis < pipeline->rank; axis++)
        add_axis(pipeline, stage, axis);
    settle_halos(pipeline, stage);
    GHashTable *merged = merge_arrays(pipeline, stage);
    if (style != FUSE_CACHED && needs_inspection(stage))
        *obstacle = "only the data can show which memory they use";
    else if (!build_fused_tiles(pipeline, stage, merged, style))
        *obstacle = "this target fuses only loops of the same bounds that need no halo";
    if (*obstacle)
        return NULL;
    stage->inputs = find_inputs(ir, stage);
    return stage;
}
