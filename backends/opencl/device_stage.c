/* Builds the code of a stage in every shape. */
#include "backends/opencl/device_stage.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/weights.h"
#include "backends/common/locals.h"
#include "backends/opencl/barriers.h"

/* A wave may have no tile for a work-group, which then finds an empty one. */
static Stmt *in_own_tile(const DeviceStage *stage, const DeviceVersion *version, Stmt *code)
{
    Ir *ir = stage->ir;
    Stmt *block = stmt_block(ir);
    Expr *exists = expr_bool(ir, true);
    for (int index = 0, carrying = 0; index < stage->stage->rank; index++) {
        const Axis *axis = &stage->stage->axes[index];
        stmt_append(block, stmt_declare(axis->tile_first, device_index(ir, "ae_tile_first", index)));
        stmt_append(block, stmt_declare(axis->tile_end, device_index(ir, "ae_tile_end", index)));
        if (axis->carries && carrying++ && stage->stage->rank > 2)
            exists = expr_binary(OP_LESS, expr_variable(axis->tile_first), expr_variable(axis->tile_end));
    }
    stmt_extend(block, stmt_duplicate(ir, version->tile_arrays));
    stmt_append(block, expr_is_integer(exists, true) ? code : stmt_if(exists, code, NULL));
    return block;
}

/* A processor's driver deals out work-groups in long runs, which suits only tiles of one size. */
static Stmt *in_claimed_tiles(const DeviceStage *stage, const DeviceVersion *version, Stmt *code)
{
    if (!stage->uneven)
        return in_own_tile(stage, version, code);
    Stmt *loop = stmt_while(expr_call(type_bool(stage->ir), "ae_claim_tile", 0, NULL),
                            in_own_tile(stage, version, as_share(stage, code)));
    loop->reason = "Tiles differ in their work, so each work-item takes the next that is left";
    return stmt_as_block(stage->ir, loop);
}

static DeviceVersion *build_version(DeviceStage *stage, const Version *source)
{
    Ir *ir = stage->ir;
    const char *name =
        source->name ? ir_format(ir, "%s_version%u", stage->name, stage->versions->len + 1) : stage->name;
    DeviceVersion *version = IR_NEW(ir, DeviceVersion, source, name, .lanes = 1, .notes = ir_list(ir), .rows = 1);
    Stmt *tile = stmt_duplicate(ir, source->tile);
    FOR_EACH_STMT (stmt, tile)
        stmt->reason = NULL;
    use_buffers(stage, tile);
    place_tile_arrays(stage, version, tile);
    Stmt *team = team_code(stage, version, stmt_duplicate(ir, tile));
    version->code[FORM_TEAM] = team ? in_own_tile(stage, version, team) : NULL;
    place_objects(stage, tile);
    for (Form form = FORM_WIDE_VECTORS; form <= FORM_VECTORS; form++)
        version->code[form] =
            in_claimed_tiles(stage, version, vector_code(stage, version, stmt_duplicate(ir, tile), form));
    lower_checks(stage, tile);
    version->code[FORM_GROUP] = in_own_tile(stage, version, group_code(stage, version, stmt_duplicate(ir, tile)));
    for (Form form = FORM_GROUP; form <= FORM_TEAM && version->code[form]; form++)
        close_branches(ir, version->code[form]);
    version->code[FORM_SINGLE] = single_code(stage, version, tile);
    return version;
}

static bool is_uneven(Ir *ir, const Stage *source, Stmt *tile)
{
    for (int axis = 0; axis < source->rank; axis++)
        if (source->axes[axis].carries)
            return false;
    tile = last_nest(source, tile);
    GHashTable *changed = stmt_changed(ir, tile);
    FOR_EACH_STMT (loop, tile)
        if (stmt_is_loop(loop) && (!loop->canonical || loop->stop || expr_uses_any(loop->value, changed) ||
                                   expr_uses_any(loop->limit, changed)))
            return source->rank;
    return false;
}

/* The parts of a recurrence are copied many times, which suits no arrays of their own. */
static const struct Recurrence *usable_recurrence(const Stage *source, const Stmt *tile)
{
    FOR_EACH_STMT (stmt, tile)
        if (declares_array(stmt))
            return NULL;
    return source->recurrence;
}

static GPtrArray *find_inputs(const DeviceStage *stage)
{
    Ir *ir = stage->ir;
    const Reductions *reductions = stage->stage->reductions;
    Stmt *all = stmt_block(ir);
    stmt_extend(all, reductions->start);
    stmt_extend(all, reductions->merge);
    FOR_EACH (DeviceVersion, version, stage->versions)
        for (Form form = 0; form < FORMS; form++)
            if (version->code[form])
                stmt_append(all, version->code[form]);
    if (stage->weight)
        stmt_append(all, stmt_for(stage->weighed, expr_index(ir, 0), expr_index(ir, 1), stmt_evaluate(stage->weight)));
    GPtrArray *inputs = ir_list(ir);
    FOR_EACH (Variable, variable, stmt_free_variables(ir, all))
        if (!variable->constants && !list_has(stage->views, variable) && !list_has(reductions->totals, variable))
            g_ptr_array_add(inputs, variable);
    return inputs;
}

static ArrayUse use_of_array(const DeviceStage *stage, const Array *array)
{
    enum { MOST_REGIONS = 16 };
    ArrayUse use = {-1, -1, .whole = !array->read && array->extent == EXTENT_EXACT && !has_padding(array->element)};
    bool bounded = !array->temporary;
    FOR_EACH (Region, region, stage->regions)
        if (region->array == array) {
            use.stored |= region->written;
            use.whole &= region->written_whole;
            use.stored_regions |= (unsigned)region->written << use.regions++ % MOST_REGIONS;
            bounded &= has_box(region);
        }
    use.whole &= use.regions == 1;
    use.regions = bounded && use.regions <= MOST_REGIONS && use.regions > 1 ? use.regions : 0;
    return use;
}

DeviceStage *device_stage_new(Ir *ir, Stage *source, const char *name)
{
    DeviceStage *stage = IR_NEW(ir, DeviceStage, ir, source, name, source->obstacle, .views = ir_list(ir),
                                .checks = ir_list(ir), .spaces = ir_table(ir), .versions = ir_list(ir));
    if (stage->declined)
        return stage;
    Stmt *all = stmt_block(ir);
    stmt_append(all, source->reductions->start);
    stmt_append(all, source->reductions->merge);
    FOR_EACH (Version, version, source->versions)
        stmt_append(all, version->tile);
    if ((stage->declined = survey_arithmetic(stage, all)) || (stage->declined = measure_objects(stage)))
        return stage;

    stage->uneven = is_uneven(ir, source, general_tile(source));
    stage->weighed = variable_new(type_index(ir), "iteration");
    stage->weight = source->parts ? NULL : iteration_weight(ir, source, stage->weighed);
    stage->weight = stage->weight ? with_announced_loads(stage->weight) : NULL;
    stage->recurrence = usable_recurrence(source, all);
    stage->regions = stage_regions(ir, source);
    stage->uses = ir_alloc(ir, (source->arrays->len + 1) * sizeof *stage->uses);
    for (guint i = 0; i < source->arrays->len; i++)
        stage->uses[i] = use_of_array(stage, source->arrays->pdata[i]);
    choose_group_axes(stage);
    FOR_EACH (Version, version, source->versions)
        g_ptr_array_add(stage->versions, build_version(stage, version));
    stage->inputs = find_inputs(stage);
    return stage;
}
