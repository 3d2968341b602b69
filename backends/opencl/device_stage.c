/* Builds the code of a stage in every shape. */
#include "backends/opencl/device_stage.h"

#include "aecute/ir/walk.h"
#include "backends/common/vector_tile.h"

static const VectorUnit units[] = {
    [FORM_WIDE_VECTORS] = {"64-byte vectors", ISA_OPENCL, .bytes = 64, .registers = 32, .max_copies = 16,
                           .max_nodes = 256},
    [FORM_VECTORS] = {"32-byte vectors", ISA_OPENCL, .bytes = 32, .registers = 16, .max_copies = 8, .max_nodes = 160},
};

void set_space(const DeviceStage *stage, Variable *pointer, const char *space)
{
    g_hash_table_insert(stage->spaces, pointer, (char *)space);
}

Expr *device_index(Ir *ir, const char *name, int number)
{
    return expr_call(type_index(ir), name, 1, (Expr *[]){expr_integer(type_integer(ir, 4, true), number)});
}

Stmt *device_effect(Ir *ir, const char *name)
{
    return stmt_evaluate(expr_call(type_void(ir), name, 0, NULL));
}

bool is_device_effect(const Stmt *stmt, const char *name)
{
    return stmt->kind == STMT_EVALUATE && stmt->value->kind == EXPR_CALL && g_str_equal(stmt->value->function, name);
}

Stmt *band_loop(Stmt *tile, int axis)
{
    Stmt *loop = tile->statements->pdata[0];
    return axis ? band_loop(loop->body, axis - 1) : loop;
}

bool is_rectangular(const Stmt *loop, const Axis *axis)
{
    return expr_is_variable(loop->value, axis->tile_first) && expr_is_variable(loop->limit, axis->tile_end);
}

Stmt *strided_for(Variable *counter, Expr *first, Expr *end, Expr *step, Stmt *body)
{
    Stmt *loop = stmt_for(counter, first, end, body);
    loop->step = step;
    loop->canonical = false;
    return loop;
}

Stmt *as_share(const DeviceStage *stage, Stmt *code)
{
    const Reductions *reductions = stage->stage->reductions;
    if (!reductions->partials->len)
        return code;
    Stmt *share = stmt_block(stage->ir);
    stmt_extend(share, reductions->start);
    stmt_append(share, code);
    stmt_extend(share, reductions->merge);
    share = stmt_copy(stage->ir, share);
    for (guint i = 0; i < reductions->totals->len; i++)
        stmt_replace(share, reductions->totals->pdata[i], expr_variable(reductions->partials->pdata[i]));
    return share;
}

const Region *accessed_region(const DeviceStage *stage, const Expr *expr)
{
    bool is_shared = expr->kind == EXPR_ACCESS && list_has(stage->stage->arrays, expr->layout->array);
    return is_shared ? region_of(stage->regions, expr) : NULL;
}

Expr *access_at(const Expr *example, Expr *const *indices)
{
    Place place = place_of(example);
    for (int d = 0; d < place.rank; d++)
        place.subscripts[d].index = indices[d];
    return expr_access(example->type, &place);
}

/* A check is a jump, which has no lanes. */
static Stmt *vectorized(const DeviceStage *stage, DeviceVersion *version, Stmt *tile, const VectorUnit *unit)
{
    Ir *ir = stage->ir;
    if (stage->checks->len)
        return tile;
    Variable *streaming = variable_new(type_bool(ir), "streaming");
    VectorTile vectors = vectorize_version(ir, stage->stage, &(Version){.tile = tile}, unit, expr_variable(streaming));
    if (!version->notes->len)
        version->notes = vectors.notes;
    version->lanes = MAX(version->lanes, vectors.lanes);
    for (int axis = 0; axis < MAX_AXES; axis++) {
        version->multiples[axis] = MAX(version->multiples[axis], vectors.multiples[axis]);
        version->largest[axis] = MAX(version->largest[axis], vectors.largest[axis]);
    }
    if (!stmt_reads(vectors.code, streaming))
        return vectors.code;
    Stmt *code = stmt_block(ir);
    stmt_append(code, stmt_declare(streaming, expr_call(streaming->type, "ae_streaming", 0, NULL)));
    stmt_append(code, vectors.code);
    stmt_append(code, stmt_if(expr_variable(streaming), device_effect(ir, "ae_fence"), NULL));
    return code;
}

static Stmt *vector_code(const DeviceStage *stage, DeviceVersion *version, Stmt *tile, const VectorUnit *unit)
{
    if (!count_summed_arrays(stage->stage))
        return guarded(stage, vectorized(stage, version, tile, unit));
    Stmt *atomic = stmt_copy(stage->ir, tile);
    add_atomically(atomic);
    PrivateSums sums = sum_privately(stage, tile);
    stmt_append(sums.start, vectorized(stage, version, tile, unit));
    stmt_extend(sums.start, sums.merge);
    stmt_append(sums.sizes, stmt_if(sums.fit, sums.start, atomic))->reason = "Sum in private copies, if they are small";
    return guarded(stage, sums.sizes);
}

/* A wave may have no tile for a work-group, which then finds an empty one. */
static Stmt *in_own_tile(const DeviceStage *stage, Stmt *code)
{
    Ir *ir = stage->ir;
    Stmt *block = stmt_block(ir);
    Expr *exists = expr_bool(ir, true);
    for (int index = 0, carrying = 0; index < stage->stage->rank; index++) {
        const Axis *axis = &stage->stage->axes[index];
        stmt_append(block, stmt_declare(axis->tile_first, device_index(ir, "ae_tile_first", index)));
        stmt_append(block, stmt_declare(axis->tile_end, device_index(ir, "ae_tile_end", index)));
        if (axis->carries && carrying++)
            exists = expr_binary(OP_LESS, expr_variable(axis->tile_first), expr_variable(axis->tile_end));
    }
    stmt_append(block, expr_is_integer(exists, true) ? code : stmt_if(exists, code, NULL));
    return block;
}

static DeviceVersion *build_version(DeviceStage *stage, const Version *source)
{
    Ir *ir = stage->ir;
    const char *name =
        source->name ? ir_format(ir, "%s_version%u", stage->name, stage->versions->len + 1) : stage->name;
    DeviceVersion *version = IR_NEW(ir, DeviceVersion, source, name, .lanes = 1, .notes = ir_list(ir), .rows = 1);
    Stmt *tile = stmt_copy(ir, source->tile);
    FOR_EACH_STMT (stmt, tile)
        stmt->reason = NULL;
    place_objects(stage, tile);
    use_buffers(stage, tile);
    lower_checks(stage, tile);
    for (Form form = FORM_WIDE_VECTORS; form <= FORM_VECTORS; form++)
        version->code[form] = in_own_tile(stage, vector_code(stage, version, stmt_copy(ir, tile), &units[form]));
    version->code[FORM_GROUP] = in_own_tile(stage, group_code(stage, version, stmt_copy(ir, tile)));
    version->code[FORM_SINGLE] = single_code(stage, version, tile);
    return version;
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
            stmt_append(all, version->code[form]);
    GPtrArray *inputs = ir_list(ir);
    FOR_EACH (Variable, variable, stmt_free_variables(ir, all))
        if (!variable->constants && !list_has(stage->views, variable) && !list_has(reductions->totals, variable))
            g_ptr_array_add(inputs, variable);
    return inputs;
}

static bool is_stored_whole(const DeviceStage *stage, const Array *array)
{
    int count = 0;
    bool whole = !array->read && array->extent == EXTENT_EXACT && !has_padding(array->element);
    FOR_EACH (Region, region, stage->regions)
        if (region->array == array)
            whole = whole && region->written_whole && ++count == 1;
    return whole && count;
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

    stage->regions = stage_regions(ir, source);
    stage->uses = ir_alloc(ir, (source->arrays->len + 1) * sizeof *stage->uses);
    for (guint i = 0; i < source->arrays->len; i++)
        stage->uses[i] = (ArrayUse){-1, -1, is_stored_whole(stage, source->arrays->pdata[i])};
    choose_group_axes(stage);
    FOR_EACH (Version, version, source->versions)
        g_ptr_array_add(stage->versions, build_version(stage, version));
    stage->inputs = find_inputs(stage);
    return stage;
}
