/* Makes the code of a tile whose regions are all in the local store: vectors, on dense views. */
#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/plan/recurrence.h"
#include "backends/cell/dialect.h"
#include "backends/cell/stage.h"
#include "backends/cell/straighten.h"
#include "backends/common/vector_parts.h"
#include "backends/common/wavefront.h"

enum {
    LOCAL_SLACK = 32,            /* for each array: its alignment, and the address past its end */
    RECURRENCE_BYTES = 24 << 10, /* of the buffers for anti-diagonals */
};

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

static const Array *view_array(Ir *ir, const Variable *view, Array description)
{
    return ir_intern(ir, ir_format(ir, "view %d", view->id), &description, sizeof description);
}

Stmt *on_views(Lowering *lowering, const Stmt *code, const GPtrArray *regions, const View *views)
{
    Ir *ir = lowering->ir;
    GHashTable *arrays = ir_table(ir);
    for (guint i = 0; i < regions->len; i++) {
        const Region *region = regions->pdata[i];
        Array data = {.name = region->name, .read = region->read, .written = region->written};
        data.summed = region->array->summed;
        g_hash_table_insert(arrays, views[i].data, (Array *)view_array(ir, views[i].data, data));
        g_hash_table_insert(arrays, views[i].stored,
                            (Array *)view_array(ir, views[i].stored, (Array){.name = region->name, .written = true}));
        list_add_once(lowering->native, views[i].data);
        list_add_once(lowering->native, views[i].stored);
    }
    Stmt *copy = stmt_as_block(ir, stmt_duplicate(ir, code));
    if (regions->len)
        use_views(ir, copy, regions, views);
    stmt_rewrite(copy, name_view, arrays);
    return lowered_stmt(lowering, copy);
}

static Stmt *resident(CellStage *stage, const Stmt *code)
{
    Stmt *lowered = on_views(&stage->lowering, code, stage->regions, stage->views);
    unroll_short_loops(stage->site->ir, lowered);
    return lowered;
}

/* NULL if the tile needs more than its views and its own arrays. */
static Stmt *resident_tile(CellStage *stage, const Stmt *tile)
{
    stage->lowering.native = confined_objects(stage->site->ir, tile, false);
    FOR_EACH_STMT (stmt, tile)
        if (declares_array(stmt) && !list_has(stage->lowering.native, stmt->variable))
            return NULL;
    stage->lowering.calls_runtime = false;
    Stmt *lowered = resident(stage, tile);
    return stage->lowering.calls_runtime ? NULL : lowered;
}

static GPtrArray *resident_carried(CellStage *stage, const GPtrArray *values)
{
    GPtrArray *lowered = ir_list(stage->site->ir);
    FOR_EACH (Carried, carried, values) {
        const Stmt *edge = resident(stage, stmt_evaluate(carried->edge))->statements->pdata[0];
        g_ptr_array_add(
            lowered, IR_NEW(stage->site->ir, Carried, lowered_variable(&stage->lowering, carried->value), edge->value));
    }
    return lowered;
}

static const Recurrence *resident_recurrence(CellStage *stage)
{
    Recurrence *copy = ir_copy(stage->site->ir, stage->site->stage->recurrence, sizeof *copy);
    Stmt **parts[] = {&copy->enter_row, &copy->enter_column, &copy->cell,
                      &copy->leave_row, &copy->leave_column, &copy->interior};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        *parts[i] = resident(stage, *parts[i]);
    copy->across = resident_carried(stage, copy->across);
    copy->down = resident_carried(stage, copy->down);
    return copy;
}

static VectorTile vector_tile(CellStage *stage, const Version *lowered)
{
    Ir *ir = stage->site->ir;
    Stage whole = *stage->site->stage;
    whole.reductions = &stage->reductions;
    if (!whole.recurrence)
        return vectorize_parts(vectorize_version, ir, &whole, lowered, &spu_unit, expr_bool(ir, false));
    whole.recurrence = resident_recurrence(stage);
    return vectorize_recurrence(ir, &whole, &spu_unit, RECURRENCE_BYTES);
}

bool want_local_bytes(CellStage *stage, const Stmt *code)
{
    Ir *ir = stage->site->ir;
    const Stage *planned = stage->site->stage;
    GHashTable *known = ir_table(ir);
    FOR_EACH (Variable, input, planned->inputs)
        g_hash_table_add(known, lowered_variable(&stage->lowering, input));
    for (int axis = 0; axis < planned->rank; axis++) {
        g_hash_table_add(known, planned->axes[axis].tile_first);
        g_hash_table_add(known, planned->axes[axis].tile_end);
    }
    bool more = false;
    Expr *bytes = local_bytes(ir, code, known, &more);
    FOR_EACH_STMT (stmt, code)
        bytes = declares_array(stmt) ? expr_plus(bytes, LOCAL_SLACK) : bytes;
    stage->local_bytes =
        expr_is_integer(stage->local_bytes, 0) ? bytes : expr_binary(OP_MAX, stage->local_bytes, bytes);
    return !more;
}

static bool add_version(CellStage *stage, const Version *version)
{
    Ir *ir = stage->site->ir;
    Version lowered = {lowered_expr(&stage->lowering, version->when), version->name,
                       resident_tile(stage, version->tile)};
    if (!lowered.tile)
        return false;
    VectorTile tile = vector_tile(stage, &lowered);
    if (!want_local_bytes(stage, tile.code))
        return false;
    Allocator allocator = local_allocator(confined_objects(ir, tile.code, true));
    allocate_locals(tile.code, &allocator);
    for (int axis = 0; axis < stage->site->stage->rank; axis++)
        stage->multiples[axis] = MAX(stage->multiples[axis], tile.multiples[axis]);
    /* An unrolled loop repeats those within it. */
    GPtrArray *notes = ir_list(ir);
    FOR_EACH (char, note, tile.notes)
        add_text(notes, note);
    g_ptr_array_add(stage->resident,
                    IR_NEW(ir, TileCode, lowered.when, version->name, notes, finished_for_spu(ir, tile.code)));
    return true;
}

void add_resident_code(CellStage *stage)
{
    FOR_EACH (Version, version, stage->site->stage->versions)
        if (!add_version(stage, version)) {
            g_ptr_array_set_size(stage->resident, 0);
            stage->local_bytes = expr_index(stage->site->ir, 0);
            return;
        }
}
