/* Estimates the work of one iteration with the bounds that it loads. */
#include "aecute/plan/weights.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/draft.h"
#include "aecute/plan/loads.h"

Expr *iteration_weight(Ir *ir, const Stage *stage, Variable *counter)
{
    if (stage->rank != 1 || stage->parts || stage->axes[0].carries)
        return NULL;
    const Stmt *loop = ((const Version *)stage->versions->pdata[stage->versions->len - 1])->tile->statements->pdata[0];
    if (!expr_is_variable(loop->value, stage->axes[0].tile_first) ||
        !expr_is_variable(loop->limit, stage->axes[0].tile_end))
        return NULL;
    Effects *effects = effects_of(ir, loop->body, loop);
    Expr *weight = estimate_block_work(effects, loop->body, certain_loads(effects, loop->body));
    return expr_contains(weight, EXPR_ACCESS) ? expr_replace(weight, loop->variable, expr_variable(counter)) : NULL;
}
