/* Makes the code of a stage for an SPE: vectors on dense views, and scalars that reach any memory. */
#include "aecute/ir/walk.h"
#include "backends/cell/dialect.h"
#include "backends/cell/stage.h"
#include "backends/cell/straighten.h"
#include "backends/common/hoist.h"
#include "backends/common/vector_tile.h"

/* The descriptions of more would crowd the data out of the local store; the cache then serves all. */
enum { MAX_REGIONS = 64, LOCAL_ALIGNMENT = 16 };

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

static GPtrArray *ordered_regions(Ir *ir, const Stage *stage)
{
    GPtrArray *ordered = ir_list(ir);
    if (!stage->arrays->len)
        return ordered;
    FOR_EACH (Region, region, stage_regions(ir, stage)) {
        guint place = 0;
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

/* The vectoriser tells what may overlap by the array that an access names. */
static Expr *name_view(Expr *expr, void *arrays)
{
    if (expr->kind != EXPR_ACCESS || expr->operands[0]->kind != EXPR_VARIABLE)
        return expr;
    Place place = place_of(expr);
    const Array *array = g_hash_table_lookup(arrays, place.base->variable);
    place.array = array ? array : place.array;
    return expr_at(expr_access(expr->type, &place), expr->at);
}

static GHashTable *view_arrays(const CellStage *stage)
{
    Ir *ir = stage->site->ir;
    GHashTable *arrays = ir_table(ir);
    for (guint i = 0; i < stage->regions->len; i++) {
        const Region *region = stage->regions->pdata[i];
        Array array = {.name = region->name, .read = region->read, .written = region->written};
        array.summed = region->array->summed;
        g_hash_table_insert(arrays, stage->views[i].data, ir_copy(ir, &array, sizeof array));
        g_hash_table_insert(arrays, stage->views[i].stored, IR_NEW(ir, Array, .name = region->name, .written = true));
    }
    return arrays;
}

static void set_native(CellStage *stage, GPtrArray *objects)
{
    stage->lowering.native = objects;
    for (guint i = 0; i < stage->regions->len; i++) {
        g_ptr_array_add(objects, stage->views[i].data);
        g_ptr_array_add(objects, stage->views[i].stored);
    }
}

/* NULL if the tile needs more than its views and its own arrays. */
static Stmt *resident_tile(CellStage *stage, const Version *version)
{
    Ir *ir = stage->site->ir;
    Stmt *tile = stmt_duplicate(ir, version->tile);
    if (stage->regions->len)
        use_views(ir, tile, stage->regions, stage->views);
    stmt_rewrite(tile, name_view, view_arrays(stage));
    set_native(stage, confined_objects(ir, tile, false));
    FOR_EACH_STMT (stmt, tile)
        if (declares_array(stmt) && !list_has(stage->lowering.native, stmt->variable))
            return NULL;
    stage->lowering.calls_runtime = false;
    tile = lowered_stmt(&stage->lowering, tile);
    return stage->lowering.calls_runtime ? NULL : tile;
}

static Stmt *charged(Ir *ir, Stmt *code)
{
    code = stmt_as_block(ir, code);
    unroll_short_loops(ir, code);
    hoist_indices(ir, code);
    share_repeated_values(ir, code);
    insert_charges(ir, code, &spu_charger);
    return code;
}

/* False if the size of a local array depends on the iteration. */
static bool allocate_resident_locals(CellStage *stage, Stmt *code)
{
    Ir *ir = stage->site->ir;
    GHashTable *known = ir_table(ir);
    FOR_EACH (Variable, input, stage->site->stage->inputs)
        g_hash_table_add(known, lowered_variable(&stage->lowering, input));
    bool more = false;
    Expr *bytes = local_bytes(ir, code, known, &more);
    FOR_EACH_STMT (stmt, code)
        bytes = declares_array(stmt) ? expr_plus(bytes, LOCAL_ALIGNMENT) : bytes;
    stage->local_bytes =
        expr_is_integer(stage->local_bytes, 0) ? bytes : expr_binary(OP_MAX, stage->local_bytes, bytes);
    Allocator allocator = local_allocator(confined_objects(ir, code, true));
    allocate_locals(code, &allocator);
    return !more;
}

static bool add_resident_code(CellStage *stage, const Version *version)
{
    Ir *ir = stage->site->ir;
    Version lowered = {lowered_expr(&stage->lowering, version->when), version->name, resident_tile(stage, version)};
    if (!lowered.tile)
        return false;
    unroll_short_loops(ir, lowered.tile);
    Stage whole = *stage->site->stage;
    whole.reductions = &stage->reductions;
    VectorTile tile = vectorize_version(ir, &whole, &lowered, &spu_unit, expr_bool(ir, false));
    if (!allocate_resident_locals(stage, tile.code))
        return false;
    for (int axis = 0; axis < whole.rank; axis++)
        stage->multiples[axis] = MAX(stage->multiples[axis], tile.multiples[axis]);
    g_ptr_array_add(stage->resident,
                    IR_NEW(ir, TileCode, lowered.when, version->name, tile.notes, charged(ir, tile.code)));
    return true;
}

static void add_general_code(CellStage *stage, const Version *general)
{
    Ir *ir = stage->site->ir;
    Stmt *tile = stmt_duplicate(ir, general->tile);
    Allocator allocator = scratch_allocator(confined_objects(ir, tile, true));
    FOR_EACH_STMT (stmt, tile)
        stage->needs_scratch |= declares_array(stmt) && !list_has(allocator.spared, stmt->variable);
    allocate_locals(tile, &allocator);
    set_native(stage, (GPtrArray *)allocator.spared);
    stage->anywhere = charged(ir, lowered_stmt(&stage->lowering, tile));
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
    const GPtrArray *versions = site->stage->versions;
    CellStage *stage =
        IR_NEW(ir, CellStage, .site = site, .regions = ordered_regions(ir, site->stage), .resident = ir_list(ir),
               .local_bytes = expr_index(ir, 0), .bounds = ir_list(ir), .uses = ir_list(ir), .inputs = ir_list(ir));
    stage->views = views_new(ir, stage->regions);
    stage->lowering = lowering_new(ir, site->prefix, stage->regions);
    stage->reductions = lowered_reductions(&stage->lowering, site->stage->reductions);
    FOR_EACH (Version, version, versions)
        if (!add_resident_code(stage, version)) {
            g_ptr_array_set_size(stage->resident, 0);
            stage->local_bytes = expr_index(ir, 0);
            break;
        }
    add_general_code(stage, versions->pdata[versions->len - 1]);
    add_bounds(stage);
    find_inputs(stage);
    return stage;
}
