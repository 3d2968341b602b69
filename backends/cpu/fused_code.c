/* Fits the vector code of a fused stage to where its data lies. */
#include "backends/cpu/fused_code.h"

#include "aecute/ir/walk.h"
#include "backends/common/vector_tidy.h"

/* A part reads in bursts between the others' work, which the processor's own prefetching is slow to follow. */
enum { BYTES_AHEAD = 2048 };
/* Out of the cache, the turns of a window cost as much as its arithmetic. */
enum { MOST_TURNS = 7, MOST_NODES = 900 };

static bool is_users(const Stage *stage, const Expr *access)
{
    return list_has(stage->arrays, access->layout->array);
}

static bool prefetches_own_array(const Stmt *stmt, void *stage)
{
    return stmt->kind == STMT_EVALUATE && vector_op(stmt->value) == VECTOR_PREFETCH &&
           !is_users(stage, stmt->value->operands[0]);
}

static bool is_short_window(const Stmt *loop)
{
    if (!loop->canonical || loop->stop || stmt_has_loop(loop->body) || loop->value->kind != EXPR_INTEGER ||
        loop->limit->kind != EXPR_INTEGER)
        return false;
    int64_t nodes = 0, turns = loop->limit->integer - loop->value->integer;
    bool has_whole_loads = false;
    FOR_EACH_EXPR (expr, loop->body) {
        has_whole_loads |= vector_op(expr) == VECTOR_LOAD && vector_is_all(expr->operands[0]);
        nodes += expr->count > 0;
    }
    return has_whole_loads && turns <= MOST_TURNS && nodes * turns <= MOST_NODES;
}

static void unroll(Ir *ir, Stmt *loop)
{
    Stmt *turns = stmt_block(ir);
    for (int64_t turn = loop->value->integer; turn < loop->limit->integer; turn++)
        stmt_replace(stmt_append(turns, stmt_copy(ir, loop->body)), loop->variable, expr_index(ir, turn));
    *loop = *turns;
}

/* For the loads that the first turn of an unrolled window makes from the user's arrays. */
static void prefetch_along(Ir *ir, const Stage *stage, Stmt *turn)
{
    GHashTable *declared = stmt_changed(ir, turn);
    FOR_EACH_EXPR (load, turn) {
        if (vector_op(load) != VECTOR_LOAD || !vector_is_all(load->operands[0]) ||
            !is_users(stage, load->operands[1]) || !expr_is_integer(load->operands[2], load->type->bytes) ||
            expr_uses_any(load, declared))
            continue;
        Place place = place_of(load->operands[1]);
        place.offset += BYTES_AHEAD;
        Expr *ahead = expr_access(load->operands[1]->type, &place);
        stmt_append(turn, stmt_evaluate(vector_call(VECTOR_PREFETCH, type_void(ir), 1, &ahead)));
    }
}

void fit_fused_code(Ir *ir, const Stage *stage, Stmt *code)
{
    stmt_remove(code, prefetches_own_array, (void *)stage);
    FOR_EACH_STMT (loop, code)
        if (is_short_window(loop)) {
            unroll(ir, loop);
            if (!stmt_is_empty(loop))
                prefetch_along(ir, stage, loop->statements->pdata[0]);
        }
}
