/* The shape `group`: a work-group shares out the iterations of one tile. */
#include "aecute/ir/walk.h"
#include "aecute/plan/fusion.h"
#include "backends/common/locals.h"
#include "backends/common/vector_jam.h"
#include "backends/opencl/device_stage.h"

/* A work-item has so many rows at a time, if their body has no more than so many nodes. */
enum { JAMMED_ROWS = 4, MAX_JAMMED_NODES = 600 };
/* Between two barriers a work-item runs so many iterations of a wavefront, or a cell in so many rows of a recurrence.
 */
enum { WAVEFRONT_CHUNK = 8, RECURRENCE_ROWS = 4 };

/* How many accesses move on by less than a cache line when the counter does; stores count twice. */
static int coalescing(const Stmt *loop)
{
    enum { LINE_BYTES = 64 };
    int score = 0;
    FOR_EACH_EXPR (expr, loop->body) {
        const Expr *step = expr->kind == EXPR_ACCESS ? access_step(expr, loop->variable) : NULL;
        if (step && step->kind == EXPR_INTEGER && step->integer && ABS(step->integer) < LINE_BYTES)
            score += expr->layout->array && expr->layout->array->written ? 2 : 1;
    }
    return score;
}

/* A loop whose two bounds both follow outer counters, as in code that is blocked by hand, fills only a sliver of its
 * bounding box. Nearly all tiles would be empty if it were cut. */
static int count_cut_axes(Ir *ir, const Stage *stage, Stmt *tile)
{
    for (int axis = 0; axis < stage->rank; axis++)
        if (stage->axes[axis].carries)
            return stage->rank;
    GHashTable *counters = stmt_changed(ir, tile);
    int axis = 0;
    while (axis < stage->rank && !(expr_uses_any(band_loop(tile, axis)->value, counters) &&
                                   expr_uses_any(band_loop(tile, axis)->limit, counters)))
        axis++;
    return axis;
}

/* The innermost that is cut, carries nothing and is not `taken`; or -1. */
static int innermost_free_axis(const DeviceStage *stage, int taken)
{
    int axis = stage->cut_axes - 1;
    while (axis >= 0 && (axis == taken || stage->stage->axes[axis].carries))
        axis--;
    return axis;
}

void choose_group_axes(DeviceStage *stage)
{
    const Stage *source = stage->stage;
    Stmt *tile = last_nest(source, general_tile(source));
    stage->cut_axes = count_cut_axes(stage->ir, source, tile);
    int column = innermost_free_axis(stage, -1);
    for (int axis = column - 1; axis >= 0; axis--)
        if (!source->axes[axis].carries && coalescing(band_loop(tile, axis)) > coalescing(band_loop(tile, column)))
            column = axis;
    stage->column_axis = column;
    stage->row_axis = innermost_free_axis(stage, column);
    if (column < 0 && source->rank >= 2) {
        stage->column_axis = source->rank - 2;
        stage->row_axis = source->rank - 1;
    }
}

/* Adjacent work-items take adjacent iterations. An iteration's work-item depends on its counter alone, so what outer
 * loops carry stays within one. */
static void share_loop(Ir *ir, const Axis *axis, Stmt *loop, int dimension)
{
    Expr *first = expr_variable(axis->tile_first);
    Stmt *body = loop->body;
    if (!expr_equal(loop->value, first))
        body = stmt_if(expr_binary(OP_GREATER_EQUAL, expr_variable(loop->variable), loop->value), body, NULL);
    *loop = *strided_for(loop->variable, expr_add(first, device_index(ir, "ae_item", dimension)), loop->limit,
                         device_index(ir, "ae_items", dimension), body);
}

static void share_rows(Ir *ir, const Axis *axis, Stmt *loop, int rows)
{
    Expr *top = expr_variable(variable_new(type_index(ir), "top")), *count = expr_index(ir, rows);
    Expr *bottom = expr_add(top, count), *from = expr_variable(axis->tile_first);
    bool starts_with_tile = expr_equal(loop->value, from);
    Stmt *body = stmt_for(loop->variable, starts_with_tile ? top : expr_binary(OP_MAX, top, loop->value),
                          expr_binary(OP_MIN, bottom, loop->limit), loop->body);
    Expr *fits = expr_binary(OP_LESS_EQUAL, bottom, loop->limit);
    if (!starts_with_tile)
        fits = expr_and(fits, expr_binary(OP_GREATER_EQUAL, top, loop->value));
    Stmt *jammed = jam(ir, loop->body, &(Jam){loop->variable, rows, 1, NULL, true}, &fits);
    g_ptr_array_insert(jammed->statements, 0, stmt_declare(loop->variable, top));
    body = stmt_if(fits, jammed, body);
    body->reason = ir_format(ir, "%d rows at a time, which share their loads", rows);
    *loop = *strided_for(top->variable, expr_add(from, expr_multiply(device_index(ir, "ae_item", 1), count)),
                         loop->limit, expr_multiply(device_index(ir, "ae_items", 1), count), body);
}

/* Rows pay if they load the same elements. Partial results must come in order, so they keep to one. */
static int choose_rows(const DeviceStage *stage, const Stmt *tile)
{
    if (stage->row_axis < 0 || stage->checks->len || stage->stage->reductions->partials->len)
        return 1;
    int nodes = 0;
    FOR_EACH_EXPR (expr, tile)
        nodes++;
    FOR_EACH_STMT (stmt, tile)
        if (declares_array(stmt) || stmt->kind == STMT_EVALUATE)
            return 1;
    FOR_EACH (Region, region, stage->regions) {
        Sharing sharing = region->sharing[stage->row_axis];
        if (region->read && (sharing == SHARING_HALO || sharing == SHARING_INVARIANT) && nodes <= MAX_JAMMED_NODES)
            return JAMMED_ROWS;
    }
    return 1;
}

static Stmt *shared_out(const DeviceStage *stage, const Axis *axes, Stmt *tile, int rows)
{
    Stmt *row_loop = stage->row_axis < 0 ? NULL : band_loop(tile, stage->row_axis);
    share_loop(stage->ir, &axes[stage->column_axis], band_loop(tile, stage->column_axis), 0);
    if (row_loop && rows == 1)
        share_loop(stage->ir, &axes[stage->row_axis], row_loop, 1);
    else if (row_loop)
        share_rows(stage->ir, &axes[stage->row_axis], row_loop, rows);
    return tile;
}

static Expr *divided_up(Expr *dividend, Expr *divisor)
{
    return expr_binary(OP_DIVIDE, expr_plus(expr_add(dividend, divisor), -1), divisor);
}

/* Narrows the tile, along an axis, to piece `number` of those that have `size` iterations. */
static void take_piece(const Axis *axis, Expr *number, Expr *size, Stmt *into, Stmt *tile)
{
    Expr *from = expr_variable(axis->tile_first), *to = expr_variable(axis->tile_end);
    Expr *first = stmt_let(into, axis->tile_first->name, expr_add(from, expr_multiply(number, size)));
    Expr *end = stmt_let(into, axis->tile_end->name, expr_binary(OP_MIN, expr_add(first, size), to));
    stmt_replace(tile, axis->tile_first, first);
    stmt_replace(tile, axis->tile_end, end);
}

static Expr *tile_extent(const Axis *axis)
{
    return expr_subtract(expr_variable(axis->tile_end), expr_variable(axis->tile_first));
}

/* Each work-item has a strip of the tile, and runs one chunk behind the work-item before it. */
static Stmt *wavefront(DeviceStage *stage, Stmt *tile)
{
    Ir *ir = stage->ir;
    const Axis *across = &stage->stage->axes[stage->column_axis], *along = &stage->stage->axes[stage->row_axis];
    Expr *item = device_index(ir, "ae_item", 0), *items = device_index(ir, "ae_items", 0);
    Expr *chunk = expr_index(ir, WAVEFRONT_CHUNK), *step = expr_variable(variable_new(type_index(ir), "step"));
    Stmt *block = stmt_block(ir), *turn = stmt_block(ir);
    take_piece(across, item, stmt_let(block, "strip", divided_up(tile_extent(across), items)), block, tile);
    take_piece(along, expr_subtract(step, item), chunk, turn, tile);
    stmt_append(turn, guarded(stage, as_share(stage, tile)));

    Expr *chunks = stmt_let(block, "chunks", divided_up(tile_extent(along), chunk));
    Stmt *loop =
        stmt_append(block, stmt_for(step->variable, expr_index(ir, 0), expr_plus(expr_add(chunks, items), -1), NULL));
    loop->reason = "A wavefront: each work-item runs one chunk behind the one before";
    stmt_append(loop->body, stmt_if(expr_and(expr_binary(OP_GREATER_EQUAL, step, item),
                                             expr_binary(OP_LESS, step, expr_add(item, chunks))),
                                    turn, NULL));
    stmt_append(loop->body, device_effect(ir, "ae_barrier"));
    return block;
}

/* A work-item takes several rows in turn, since the halos of a low tile would outweigh it. */
static Stmt *part_by_part(DeviceStage *stage, DeviceVersion *version, Stmt *tile)
{
    const GPtrArray *parts = stage->stage->parts;
    Stmt *code = stmt_block(stage->ir);
    for (guint i = 0; i < parts->len; i++) {
        if (i)
            stmt_append(code, device_effect(stage->ir, "ae_barrier"));
        const Stage *part = parts->pdata[i];
        stmt_append(code, guarded(stage, shared_out(stage, part->axes, tile_of_part(stage->stage, tile, i), 1)));
    }
    version->rows = stage->row_axis < 0 ? 1 : JAMMED_ROWS;
    return code;
}

Stmt *group_code(DeviceStage *stage, DeviceVersion *version, Stmt *tile)
{
    Ir *ir = stage->ir;
    add_atomically(tile);
    if (stage->column_axis < 0)
        return guarded(stage, tile);
    if (stage->stage->parts)
        return part_by_part(stage, version, tile);
    if (stage->recurrence)
        return systolic_code(stage, version->rows = RECURRENCE_ROWS, &version->group_bytes);
    if (stage->stage->axes[stage->column_axis].carries)
        return wavefront(stage, tile);

    version->rows = choose_rows(stage, tile);
    Stmt *stripped = stmt_copy(ir, tile), *staged = stmt_copy(ir, tile);
    if (run_in_strips(stage, version, stripped))
        return stripped;
    Staging staging = stage_regions_of_tile(stage, staged);
    Stmt *plain = shared_out(stage, stage->stage->axes, tile, version->rows);
    if (stmt_is_empty(staging.fill))
        return guarded(stage, plain);
    version->staging_sizes = staging.sizes;
    version->staged_bytes = staging.bytes;
    Stmt *code = staging_code(ir, &staging);
    stmt_append(code, guarded(stage, stmt_if(staging.fits, shared_out(stage, stage->stage->axes, staged, version->rows),
                                             plain)));
    return code;
}
