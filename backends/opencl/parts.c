/* A fused stage that has parts. What they hand on to each other lies in local memory, in every shape. */
#include "aecute/ir/walk.h"
#include "aecute/plan/fusion.h"
#include "backends/common/locals.h"
#include "backends/common/views.h"
#include "backends/opencl/device_stage.h"

enum { ARRAY_ALIGNMENT = 64 };

Stmt *last_nest(const Stage *stage, Stmt *tile)
{
    return stage->parts ? tile_of_part(stage, tile, stage->parts->len - 1) : tile;
}

bool is_tile_array(const Stage *stage, const Stmt *tile, const Stmt *stmt)
{
    return stage->parts && declares_array(stmt) && list_has(tile->statements, stmt);
}

void place_tile_arrays(const DeviceStage *stage, DeviceVersion *version, Stmt *tile)
{
    Ir *ir = stage->ir;
    Stmt *sizes = stmt_block(ir), *pointers = stmt_block(ir);
    Expr *bytes = expr_index(ir, 0);
    version->tile_arrays = stmt_block(ir);
    if (!stage->stage->parts)
        return;
    FOR_EACH (Stmt, stmt, tile->statements) {
        if (stmt->kind != STMT_DECLARE)
            continue;
        g_ptr_array_remove(tile->statements, stmt);
        if (!declares_array(stmt)) {
            stmt_append(sizes, stmt);
            continue;
        }
        Variable *pointer = variable_pointer(ir, stmt->variable->element, stmt->variable->name);
        set_space(stage, pointer, "__local");
        stmt_replace(tile, stmt->variable, expr_variable(pointer));
        stmt_append(pointers, stmt_declare(pointer, bytes));
        bytes = stmt_let(sizes, "tile_bytes", expr_add(bytes, rounded_up(stmt->value, ARRAY_ALIGNMENT)));
    }
    version->staging_sizes = sizes;
    version->staged_bytes = bytes;
    stmt_extend(version->tile_arrays, sizes);
    stmt_extend(version->tile_arrays, pointers);
}
