/* Makes a stage of code that has no plan. */
#include "aecute/plan/single.h"

#include "aecute/ir/walk.h"

Stage *single_tile(Ir *ir, const Stage *stage, Stmt *tile)
{
    Stage *single = IR_NEW(ir, Stage, .number = stage->number, .at = stage->at, .original = stage->original,
                           .setup = stmt_block(ir), .arrays = ir_list(ir), .versions = ir_list(ir),
                           .reductions = reductions_single(ir, tile), .finish = stmt_block(ir));
    single->inputs = stmt_free_variables(ir, stage->original);
    g_ptr_array_add(single->versions, IR_NEW(ir, Version, expr_bool(ir, true), NULL, tile));
    return single;
}
