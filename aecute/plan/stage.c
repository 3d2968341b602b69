/* Turns a draft into a stage: axes, reductions, and a tile for each specialisation. */
#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/model/bounds.h"
#include "aecute/model/scalars.h"
#include "aecute/passes/cells.h"
#include "aecute/passes/passes.h"
#include "aecute/plan/draft.h"
#include "aecute/plan/recurrence.h"

/* Each is compiled for every instruction set; further combinations run the general version. */
enum { MAX_VERSIONS = 24 };

static Expr *drop_extents(Expr *expr, void *unused)
{
    (void)unused;
    if (expr->kind != EXPR_ACCESS && expr->kind != EXPR_ADDRESS)
        return expr;
    Place place = place_of(expr);
    for (int d = 0; d < place.rank; d++)
        place.subscripts[d].extent = expr_index(expr->type->ir, 0);
    return expr_at(expr->kind == EXPR_ACCESS ? expr_access(expr->type, &place) : expr_address(&place), expr->at);
}

void strip_for_printing(Stmt *block)
{
    stmt_remove_kind(block, STMT_ANNOTATION);
    stmt_rewrite(block, drop_extents, NULL);
}

static Expr *requested_extent(const Draft *draft, const Space *space, int position)
{
    FOR_EACH_STMT (stmt, draft->core) {
        if (!space || !stmt_is_annotation(stmt, ANNOTATION_TILE) || stmt->origin != space->origin)
            continue;
        Expr *extent = effects_outside_form(draft->model->effects, stmt->arguments->pdata[position]);
        if (extent && !expr_contains(extent, EXPR_ACCESS))
            return expr_as_index(expr_speculated(extent));
    }
    return expr_index(draft->planner->ir, 0);
}

static void add_axis(const Draft *draft, Stage *stage, int index)
{
    Ir *ir = draft->planner->ir;
    const Loop *loop = draft->band[index];
    Stmt *stmt = loop->stmt;
    const char *name = stmt->variable->name;
    int position = index;
    const Space *space = space_of_loop(draft->planner->spaces, stmt, &position);
    Expr *first = effects_outside_form(draft->model->effects, stmt->value),
         *end = effects_outside_form(draft->model->effects, stmt->limit);
    bool rectangular = first && end;
    Interval box;
    if (!rectangular && value_interval(draft->model, loop->counter->expr, &loop->body, &box)) {
        first = expr_select(box.nonempty, box.first, expr_index(ir, 0));
        end = expr_select(box.nonempty, expr_plus(box.last, 1), expr_index(ir, 0));
    } else if (index > 0) {
        first = expr_speculated(first);
        end = expr_speculated(end);
    }
    stage->axes[index] = (Axis){
        .name = name,
        .first = stmt_let(stage->setup, ir_format(ir, "%s_first", name), first)->variable,
        .end = stmt_let(stage->setup, ir_format(ir, "%s_end", name), end)->variable,
        .tile_first = variable_new(type_index(ir), ir_format(ir, "%s_from", name)),
        .tile_end = variable_new(type_index(ir), ir_format(ir, "%s_to", name)),
        .requested = requested_extent(draft, space, position),
        .tile_position = space ? position : index,
        .carries = draft->carries[index],
    };
}

static void confine_to_tile(const Draft *draft, const Stage *stage, Stmt *nest)
{
    for (int index = 0; index < stage->rank; index++, nest = nest->body) {
        nest = nest->statements->pdata[0];
        Effects *effects = draft->model->effects;
        Expr *first = expr_variable(stage->axes[index].tile_first), *end = expr_variable(stage->axes[index].tile_end);
        bool rectangular = effects_outside_form(effects, nest->value) && effects_outside_form(effects, nest->limit);
        nest->value = rectangular ? first : expr_binary(OP_MAX, nest->value, first);
        nest->limit = rectangular ? end : expr_binary(OP_MIN, nest->limit, end);
    }
}

static Expr *name_array(Expr *expr, void *model)
{
    const Array *array =
        expr->kind == EXPR_ACCESS ? g_hash_table_lookup(((Model *)model)->shapes, access_shape(expr)) : NULL;
    if (!array)
        return expr;
    Place place = place_of(expr);
    place.array = array;
    place.base = array->summed ? array->base : place.base;
    return expr_at(expr_access(expr->type, &place), expr->at);
}

/* Each gets a pointer of its own, which a back end can turn to a private copy. */
static void prepare_summed_arrays(const Draft *draft, Stage *stage)
{
    FOR_EACH (Array, array, draft->summed) {
        array->summed = true;
        Variable *base = variable_new(type_pointer(draft->planner->ir), array->base->variable->name);
        base->element = array->base->variable->element;
        stmt_append(stage->setup, stmt_declare(base, array->base));
        array->base = expr_variable(base);
    }
}

/* A copy's share of a sum may overflow where the whole sum does not. */
static void sum_without_overflow(Stmt *tile)
{
    FOR_EACH_STMT (stmt, tile) {
        Expr *target = stmt->target;
        if (target && target->kind == EXPR_ACCESS && target->layout->array && target->layout->array->summed)
            stmt->value =
                expr_convert(target->type, refold(stmt->value, target, expr_convert(fold_type(target->type), target)));
    }
}

/* The variable that holds what an AE_SPECIALIZE names, if the tile reads it. */
static Variable *specialised_variable(const Draft *draft, const Stmt *tile, const Expr *named)
{
    Variable *variable = named->kind == EXPR_VARIABLE ? named->variable : NULL;
    FOR_EACH (Cell, cell, draft->cells)
        if (expr_equal(cell->access, named) && !cell->written)
            variable = cell->scalar;
    return variable && stmt_reads(tile, variable) && !g_hash_table_contains(draft->model->effects->changed, variable)
               ? variable
               : NULL;
}

static GPtrArray *specialise(const Draft *draft, Stmt *tile)
{
    Ir *ir = draft->planner->ir;
    GPtrArray *versions = ir_list(ir);
    g_ptr_array_add(versions, IR_NEW(ir, Version, expr_bool(ir, true), NULL, tile));
    FOR_EACH (Stmt, annotation, draft->planner->specializations) {
        Variable *variable = draft->rolled ? NULL : specialised_variable(draft, tile, annotation->arguments->pdata[0]);
        GPtrArray *refined = ir_list(ir);
        guint room = MAX_VERSIONS - versions->len;
        FOR_EACH (Version, general, versions) {
            for (guint i = 1; variable && room && i < annotation->arguments->len; i++, room--) {
                Expr *value = expr_convert(variable->type, annotation->arguments->pdata[i]);
                Expr *test = expr_binary(OP_EQUAL, expr_variable(variable), value);
                const char *name = ir_format(ir, "%s%s%s = %s", general->name ? general->name : "",
                                             general->name ? ", " : "", variable->name, describe_expr(value));
                Version *version =
                    IR_NEW(ir, Version, expr_and(general->when, test), name, stmt_duplicate(ir, general->tile));
                stmt_replace(version->tile, variable, value);
                g_ptr_array_add(refined, version);
            }
            g_ptr_array_add(refined, general);
        }
        versions = refined;
    }
    return versions;
}

static Stmt *band_body(const Stage *stage, Stmt *tile)
{
    for (int axis = 0; axis < stage->rank; axis++)
        tile = ((Stmt *)tile->statements->pdata[0])->body;
    return tile;
}

static void finish_version(Ir *ir, const Stage *stage, Version *version)
{
    Stmt *body = band_body(stage, version->tile);
    /* The band stays even if constants leave nothing in it. All that is assigned outside the body lives on. */
    if (version->name)
        name_values(ir, body, TRUST_NOTHING);
    tidy(ir, body);
    drop_dead_code(ir, body, NULL);
    /* Splitting and folding have changed the scalars of inner loops since they were judged. */
    FOR_EACH_STMT (loop, version->tile)
        loop->parallel = loop->parallel && !carried_scalar(classify_scalars(ir, loop->body));
}

GPtrArray *find_inputs(Ir *ir, const Stage *stage)
{
    Stmt *all = stmt_block(ir);
    stmt_extend(all, stage->reductions->start);
    FOR_EACH (Version, version, stage->versions) {
        stmt_append(all, stmt_evaluate(version->when));
        stmt_append(all, version->tile);
    }
    if (stage->recurrence) {
        Expr *first[] = {expr_variable(stage->axes[0].first), expr_variable(stage->axes[1].first)};
        Expr *end[] = {expr_variable(stage->axes[0].end), expr_variable(stage->axes[1].end)};
        stmt_append(all, recurrence_box(ir, stage, first, end));
    }
    GPtrArray *inputs = ir_list(ir);
    FOR_EACH (Variable, variable, stmt_free_variables(ir, all)) {
        bool given = variable->constants;
        for (int axis = 0; axis < stage->rank; axis++)
            given = given || variable == stage->axes[axis].tile_first || variable == stage->axes[axis].tile_end;
        if (!given)
            g_ptr_array_add(inputs, variable);
    }
    return inputs;
}

Stage *build_stage(Draft *draft, const Stmt *loop)
{
    Ir *ir = draft->planner->ir;
    Stage *stage = IR_NEW(ir, Stage, .at = loop->at, .original = stmt_as_block(ir, stmt_duplicate(ir, loop)),
                          .setup = stmt_duplicate(ir, draft->setup), .finish = draft->finish, .draft = draft);
    strip_for_printing(stage->original);
    mark_parallel_loops(draft);
    stage->obstacle = measure_arrays(draft, stage);
    if (stage->obstacle)
        return stage;

    stage->rank = draft->rank;
    for (int axis = 0; axis < stage->rank; axis++)
        add_axis(draft, stage, axis);
    stage->work =
        estimate_work(draft, stage->axes, stage->rank ? draft->band[stage->rank - 1]->stmt->body : draft->core);
    prepare_summed_arrays(draft, stage);

    Stmt *tile = stmt_duplicate(ir, draft->core);
    stmt_rewrite(tile, name_array, draft->model);
    strip_for_printing(tile);
    sum_without_overflow(tile);
    confine_to_tile(draft, stage, tile);
    if (draft->rolled)
        drop_unstored(draft->rolled, tile);
    const Stmt *body = band_body(stage, tile);
    guint written = body->statements->len;
    stage->reductions =
        stage->rank ? reductions_split(ir, tile->statements->pdata[0], stage->rank) : reductions_single(ir, tile);
    stage->recurrence = draft->rolled ? recurrence_of_tile(draft, body, written) : NULL;
    stage->versions = specialise(draft, tile);
    FOR_EACH (Version, version, stage->versions)
        finish_version(ir, stage, version);
    stage->inputs = find_inputs(ir, stage);

    /* Rows without cells are no part of any tile. */
    if (draft->rolled && draft->rolled->no_columns)
        stage->finish =
            stmt_as_block(ir, stmt_if(draft->rolled->no_columns, stmt_copy(ir, stage->original), stage->finish));
    strip_for_printing(stage->setup);
    strip_for_printing(stage->finish);
    tidy(ir, stage->setup);
    return stage;
}
