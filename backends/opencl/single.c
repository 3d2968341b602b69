/* The shape `single`: one work-item runs all tiles, in loops that a compiler for FPGAs can pipeline. */
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"
#include "backends/opencl/device_stage.h"

/* Of the innermost statements, after unrolling. */
enum { MAX_UNROLLED_COPIES = 64 };
/* Cells of a recurrence that are computed side by side. */
enum { RECURRENCE_ROWS = 8 };

static void hint(Ir *ir, Stmt *loop, const char *name)
{
    Stmt *block = stmt_block(ir);
    stmt_append(block, device_effect(ir, name));
    stmt_append(block, ir_copy(ir, loop, sizeof *loop));
    *loop = *block;
}

/* A loop within a pipelined one stalls it, unless it is unrolled. Returns how many copies of a statement that makes, or
 * more than are allowed if a loop is left. */
static int64_t mark_loops(Ir *ir, Stmt *stmt)
{
    int64_t copies = 1;
    Stmt *branches[] = {stmt->body, stmt->otherwise};
    for (guint i = 0; i < 2 + (stmt->statements ? stmt->statements->len : 0); i++) {
        Stmt *inner = i < 2 ? branches[i] : stmt->statements->pdata[i - 2];
        int64_t within = inner ? mark_loops(ir, inner) : 1;
        copies = MAX(copies, within);
    }
    if (!stmt_is_loop(stmt))
        return copies;
    const Expr *trips = stmt->canonical && !stmt->stop ? expr_collected(loop_trips(stmt)) : NULL;
    if (trips && trips->kind == EXPR_INTEGER && trips->integer <= MAX_UNROLLED_COPIES / copies) {
        hint(ir, stmt, "ae_unrolled");
        return MAX(trips->integer, 1) * copies;
    }
    if (stmt->parallel)
        hint(ir, stmt, "ae_independent");
    return MAX_UNROLLED_COPIES + 1;
}

Stmt *single_code(DeviceStage *stage, DeviceVersion *version, Stmt *tile)
{
    Ir *ir = stage->ir;
    Stmt *block = stmt_block(ir), *into = block;
    /* Iterations that are parallel only given copies of their own still depend on one another here. */
    FOR_EACH_STMT (stmt, tile)
        stmt->parallel = stmt->parallel && !count_summed_arrays(stage->stage) && !stage->object_bytes;
    if (stage->recurrence)
        tile = systolic_code(stage, RECURRENCE_ROWS, NULL);
    else if (!stage->stage->parts)
        version->line = use_line_buffers(stage, tile, block);
    for (int index = 0; index < stage->stage->rank; index++) {
        const Axis *axis = &stage->stage->axes[index];
        Expr *size = device_index(ir, "ae_tile_size", index), *end = device_index(ir, "ae_band_end", index);
        into =
            stmt_append(into, strided_for(axis->tile_first, device_index(ir, "ae_band_first", index), end, size, NULL))
                ->body;
        stmt_append(into, stmt_declare(axis->tile_end,
                                       expr_binary(OP_MIN, expr_add(expr_variable(axis->tile_first), size), end)));
    }
    stmt_extend(into, stmt_duplicate(ir, version->tile_arrays));
    mark_loops(ir, tile);
    stmt_append(into, stage->stage->rank ? as_share(stage, tile) : tile);
    return guarded(stage, block);
}
