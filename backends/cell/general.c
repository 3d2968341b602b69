/* Makes the code of a tile that reaches any memory through the runtime, with its larger arrays in scratch. */
#include "aecute/ir/walk.h"
#include "backends/cell/dialect.h"
#include "backends/cell/stage.h"
#include "backends/cell/straighten.h"

/* Of the local store, for arrays whose sizes only the running tile knows. */
enum { VARYING_LOCAL_BYTES = 48 << 10 };

void add_general_code(CellStage *stage)
{
    Ir *ir = stage->site->ir;
    const GPtrArray *versions = stage->site->stage->versions;
    Stmt *tile = stmt_duplicate(ir, ((const Version *)versions->pdata[versions->len - 1])->tile);
    stage->lowering.native = confined_objects(ir, tile, true);
    FOR_EACH_STMT (stmt, tile)
        stage->needs_scratch |= declares_array(stmt) && !list_has(stage->lowering.native, stmt->variable);
    if (stage->needs_scratch && !stage->resident->len && !want_local_bytes(stage, lowered_stmt(&stage->lowering, tile)))
        stage->local_bytes = expr_plus(stage->local_bytes, VARYING_LOCAL_BYTES);
    Allocator allocator = scratch_allocator(stage->lowering.native);
    allocate_locals(tile, &allocator);
    stage->anywhere = finished_for_spu(ir, lowered_with_streams(stage, tile));
}
