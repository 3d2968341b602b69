/* Finds the tiles that should keep their loops as written. */
#include "backends/cpu/plain_loops.h"

#include "aecute/ir/walk.h"
#include "backends/common/vector_order.h"

#include <math.h>

enum { FEWEST_COLUMNS = 4 };

/* NULL if the tile is not one nest over the band. */
static const Stmt *innermost_axis(const Stage *stage, const Stmt *tile)
{
    const Stmt *loop = NULL;
    for (int axis = 0; axis < stage->rank && !stage->parts && !stage->recurrence; axis++)
        loop = sole_inner_statement(loop ? loop->body : tile);
    return loop;
}

bool only_clears(const Stage *stage, const Stmt *tile)
{
    const Stmt *loop = innermost_axis(stage, tile), *store = loop ? sole_inner_statement(loop->body) : NULL;
    if (!store || !vector_stored(store))
        return false;
    const Expr *value = store->value, *step = access_step(store->target, loop->variable);
    return step && expr_is_integer(step, value->type->bytes) &&
           (expr_is_integer(value, 0) || (value->kind == EXPR_REAL && value->real == 0 && !signbit(value->real)));
}

void skip_vectors_if_narrow(Ir *ir, const Stage *stage, const Stmt *scalar, VectorTile *tile)
{
    const Stmt *loop = innermost_axis(stage, scalar);
    if (!loop || stage->rank < 2 || tile->lanes == 1 || tile->multiples[stage->rank - 1] < tile->lanes ||
        stmt_has_loop(loop->body))
        return;
    const Axis *axis = &stage->axes[stage->rank - 1];
    Expr *width = expr_subtract(expr_variable(axis->tile_end), expr_variable(axis->tile_first));
    Stmt *as_written = stmt_copy(ir, scalar);
    FOR_EACH_STMT (stmt, as_written)
        stmt->reason = NULL;
    tile->code =
        stmt_as_block(ir, stmt_if(expr_binary(OP_LESS, width, expr_index(ir, FEWEST_COLUMNS)), as_written, tile->code));
}
