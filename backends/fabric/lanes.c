/* Vectorises a nest, and joins its lanes' partial results to the tile's. */
#include "backends/fabric/lanes.h"

#include "aecute/ir/walk.h"
#include "backends/fabric/blocks.h"

enum { STRIP_BYTES = 4096, LONGEST_STRIP = 256 };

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

Expr *run_as_lanes(Ir *ir, const Stage *stage, const Nest *nest)
{
    Stmt *outer = nest->outer, *inner = nest->inner, *code = stmt_block(ir), *merge = stmt_block(ir);
    Lanes lanes = {1 + (outer != inner), {outer->variable, inner->variable}, ir_table(ir), NULL};
    if (nest->has_partials)
        merge = spread_partials(ir, stage->reductions, code, lanes.spread);
    stmt_extend(code, vectorize(ir, inner->body, &lanes));

    Stmt *replacement = stmt_block(ir);
    Expr *one = expr_index(ir, 1), *rows = outer == inner ? one : open_loop(replacement, outer, "rows");
    Expr *columns = open_loop(replacement, inner, "columns");
    Expr *has_lanes = expr_and(expr_binary(OP_GREATER_EQUAL, rows, one), expr_binary(OP_GREATER_EQUAL, columns, one));
    Stmt *guarded = stmt_append(replacement, stmt_if(has_lanes, NULL, NULL))->body;
    Block block = block_new(guarded, rows, columns);
    int64_t lane_bytes = lower_to_blocks(guarded, &block, &lanes, code, merge);
    *outer = *replacement;
    if (!nest->strip)
        return expr_multiply(nest->lanes, expr_index(ir, lane_bytes));
    int64_t strip = CLAMP(STRIP_BYTES / MAX(lane_bytes, 1), 1, LONGEST_STRIP);
    nest->strip->value = expr_index(ir, strip);
    return expr_index(ir, strip * lane_bytes);
}
