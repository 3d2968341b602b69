/* Fits the vector code of a fused stage to where its data lies. */
#include "backends/cpu/fused_code.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/fusion.h"
#include "backends/common/vector_tidy.h"

/* A part reads in bursts between the others' work, which the processor's own prefetching is slow to follow. */
enum { BYTES_AHEAD = 4096 };
/* Out of the cache, the turns of a window cost as much as its arithmetic. */
enum { MOST_TURNS = 7, MOST_NODES = 900 };

/* `uncached` lists the user's arrays that no earlier part has touched. */
static bool is_uncached(const GPtrArray *uncached, const Expr *access)
{
    return list_has(uncached, access->layout->array);
}

static bool prefetches_in_vain(const Stmt *stmt, void *uncached)
{
    return stmt->kind == STMT_EVALUATE && vector_op(stmt->value) == VECTOR_PREFETCH &&
           !is_uncached(uncached, stmt->value->operands[0]);
}

/* Of whole vectors, or of the scalars at the ends of a row. */
static bool is_short_window(const Stmt *loop)
{
    if (!loop->canonical || loop->stop || stmt_has_loop(loop->body) || loop->value->kind != EXPR_INTEGER ||
        loop->limit->kind != EXPR_INTEGER)
        return false;
    int64_t nodes = 0, turns = loop->limit->integer - loop->value->integer;
    bool has_whole_loads = false, has_vectors = false;
    FOR_EACH_EXPR (expr, loop->body) {
        has_whole_loads |= vector_op(expr) == VECTOR_LOAD && vector_is_all(expr->operands[0]);
        has_vectors |= vector_op(expr);
        nodes += expr->count > 0;
    }
    return (has_whole_loads || !has_vectors) && turns <= MOST_TURNS && nodes * turns <= MOST_NODES;
}

static void unroll(Ir *ir, Stmt *loop)
{
    Stmt *turns = stmt_block(ir);
    for (int64_t turn = loop->value->integer; turn < loop->limit->integer; turn++)
        stmt_replace(stmt_append(turns, stmt_copy(ir, loop->body)), loop->variable, expr_index(ir, turn));
    *loop = *turns;
}

/* For the loads that the first turn of an unrolled window makes from the user's arrays. */
static void prefetch_along(Ir *ir, const GPtrArray *uncached, Stmt *turn)
{
    GHashTable *declared = stmt_changed(ir, turn);
    FOR_EACH_EXPR (load, turn) {
        if (vector_op(load) != VECTOR_LOAD || !vector_is_all(load->operands[0]) ||
            !is_uncached(uncached, load->operands[1]) || !expr_is_integer(load->operands[2], load->type->bytes) ||
            expr_uses_any(load, declared))
            continue;
        Place place = place_of(load->operands[1]);
        place.offset += BYTES_AHEAD;
        Expr *ahead = expr_access(load->operands[1]->type, &place);
        stmt_append(turn, stmt_evaluate(vector_call(VECTOR_PREFETCH, type_void(ir), 1, &ahead)));
    }
}

/* The turns of an unrolled window become one block, in which they can share loads. */
static void flatten(Ir *ir, Stmt *window)
{
    Stmt *turns = stmt_block(ir);
    FOR_EACH (Stmt, turn, window->statements)
        stmt_extend(turns, turn);
    *window = *turns;
}

static void fit_part(Ir *ir, GPtrArray *uncached, Stmt *part)
{
    stmt_remove(part, prefetches_in_vain, uncached);
    FOR_EACH_STMT (loop, part)
        if (is_short_window(loop)) {
            unroll(ir, loop);
            if (!stmt_is_empty(loop))
                prefetch_along(ir, uncached, loop->statements->pdata[0]);
            flatten(ir, loop);
        }
    FOR_EACH_EXPR (expr, part)
        if (expr->kind == EXPR_ACCESS)
            g_ptr_array_remove(uncached, (void *)expr->layout->array);
}

void fit_fused_code(Ir *ir, const Stage *stage, Stmt *code)
{
    GPtrArray *uncached = ir_list(ir);
    g_ptr_array_extend(uncached, stage->arrays, NULL, NULL);
    for (guint i = 0; i < stage->parts->len; i++)
        fit_part(ir, uncached, tile_of_part(stage, code, i));
}
