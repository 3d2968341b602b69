/* Chooses the loops of a tile that become lanes, and joins the lanes' partial results to the tile's. */
#include "backends/fabric/lanes.h"

#include "aecute/ir/walk.h"
#include "backends/fabric/blocks.h"

typedef struct {
    Stmt *loops[MAX_AXES]; /* of the band */
    int outer, inner;      /* those that become lanes; they may be the same */
} Nest;

static bool find_lane_loops(const Stage *stage, Stmt *tile, Nest *nest)
{
    nest->inner = -1;
    for (int axis = 0; axis < stage->rank; axis++) {
        nest->loops[axis] = (axis ? nest->loops[axis - 1]->body : tile)->statements->pdata[0];
        if (nest->loops[axis]->parallel)
            nest->inner = axis;
    }
    nest->outer = nest->inner;
    if (nest->inner > 0) {
        const Stmt *outer = nest->loops[nest->inner - 1], *inner = nest->loops[nest->inner];
        bool is_box = !expr_uses(inner->value, outer->variable) && !expr_uses(inner->limit, outer->variable);
        nest->outer -= outer->parallel && is_box;
    }
    return nest->inner >= 0;
}

/* Each lane is a share of its own. Appends the start of the lanes' partials to `code`, and returns what merges one
 * lane's into the tile's. */
static Stmt *spread_partials(Ir *ir, const Reductions *reductions, Stmt *code, GHashTable *spread)
{
    GHashTable *names = ir_table(ir);
    Stmt *start = stmt_duplicate(ir, reductions->start), *merge = stmt_duplicate(ir, reductions->merge);
    FOR_EACH (Variable, partial, reductions->partials)
        g_hash_table_insert(names, partial, expr_variable(variable_clone(partial)));
    stmt_substitute(start, names);
    stmt_extend(code, start);
    for (guint i = 0; i < reductions->partials->len; i++) {
        Variable *partial = reductions->partials->pdata[i];
        Expr *vector = stmt_let(code, partial->name, vector_splat(g_hash_table_lookup(names, partial)));
        g_hash_table_insert(spread, partial, vector);
        g_hash_table_insert(names, partial, vector_call(VECTOR_LANE, partial->type, 1, &vector));
        g_hash_table_insert(names, reductions->totals->pdata[i], expr_variable(partial));
    }
    stmt_substitute(merge, names);
    return merge;
}

/* Declares the counter with its first value, and returns the number of turns. */
static Expr *open_loop(Stmt *block, const Stmt *loop, const char *name)
{
    stmt_append(block, stmt_declare(loop->variable, loop->value));
    return stmt_let(block, name, expr_subtract(loop->limit, expr_variable(loop->variable)));
}

static bool has_sums(const Stage *stage)
{
    FOR_EACH (Array, array, stage->arrays)
        if (array->summed)
            return true;
    return false;
}

TileLanes vectorize_tile(Ir *ir, const Stage *stage, Stmt *tile)
{
    Nest nest;
    if (has_sums(stage) || !find_lane_loops(stage, tile, &nest))
        return (TileLanes){.obstacle = "its iterations depend on each other"};
    Stmt *outer = nest.loops[nest.outer], *inner = nest.loops[nest.inner], *code = stmt_block(ir);
    Lanes lanes = {nest.inner - nest.outer + 1, {outer->variable, inner->variable}, ir_table(ir), NULL};
    Stmt *merge = spread_partials(ir, stage->reductions, code, lanes.spread);
    TileLanes result = {vector_obstacle(ir, inner->body, &lanes), expr_index(ir, 1), 0};
    if (result.obstacle)
        return result;
    stmt_extend(code, vectorize(ir, inner->body, &lanes));

    Stmt *replacement = stmt_block(ir);
    Expr *one = expr_index(ir, 1), *rows = outer == inner ? one : open_loop(replacement, outer, "rows");
    Block block = block_new(rows, open_loop(replacement, inner, "columns"));
    Expr *has_lanes =
        expr_and(expr_binary(OP_GREATER_EQUAL, rows, one), expr_binary(OP_GREATER_EQUAL, block.columns, one));
    Stmt *guarded = stmt_append(replacement, stmt_if(has_lanes, NULL, NULL))->body;
    result.lane_bytes = lower_to_blocks(guarded, &block, &lanes, code, merge);
    (nest.outer ? nest.loops[nest.outer - 1]->body : tile)->statements = replacement->statements;

    for (const Axis *axis = &stage->axes[nest.outer]; axis <= &stage->axes[nest.inner]; axis++)
        result.lanes =
            expr_multiply(result.lanes, expr_subtract(expr_variable(axis->tile_end), expr_variable(axis->tile_first)));
    return result;
}
