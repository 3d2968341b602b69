/* Vectorises a nest, and joins its lanes' partial results to the tile's. */
#include "backends/fabric/lanes.h"

#include "aecute/ir/walk.h"
#include "backends/common/views.h"
#include "backends/fabric/blocks.h"

enum { STRIP_BYTES = 4096, LONGEST_STRIP = 256 };
/* Halving fewer partial results than this does not repay the set-up of vector operations. */
enum { FEWEST_TO_HALVE = 24 };

/* Each lane is a share of its own. Appends the start of the lanes' partials to `code`, and returns their blocks. */
static GPtrArray *spread_partials(Ir *ir, const Reductions *reductions, Stmt *code, GHashTable *spread,
                                  GHashTable *homes)
{
    GHashTable *names = ir_table(ir);
    GPtrArray *blocks = ir_list(ir);
    Stmt *start = stmt_duplicate(ir, reductions->start);
    FOR_EACH (Variable, partial, reductions->partials)
        g_hash_table_insert(names, partial, expr_variable(variable_clone(partial)));
    stmt_substitute(start, names);
    stmt_extend(code, start);
    FOR_EACH (Variable, partial, reductions->partials) {
        Expr *vector = stmt_let(code, partial->name, vector_splat(g_hash_table_lookup(names, partial)));
        Variable *block = variable_pointer(ir, partial->type, partial->name);
        g_hash_table_insert(spread, partial, vector);
        g_hash_table_insert(homes, vector->variable, block);
        g_ptr_array_add(blocks, block);
    }
    return blocks;
}

static Expr *put_in_place(Expr *expr, void *places)
{
    Expr *place = expr->kind == EXPR_VARIABLE ? g_hash_table_lookup(places, expr->variable) : NULL;
    return place ? place : expr;
}

/* Merges the partials of lane `from` into those of lane `to`, or with NULL into the tile's. */
static Stmt *merge_lane(Ir *ir, const Reductions *reductions, const GPtrArray *blocks, Expr *from, Expr *to)
{
    GHashTable *places = ir_table(ir);
    for (guint i = 0; i < blocks->len; i++) {
        Variable *partial = reductions->partials->pdata[i];
        Expr *block = expr_variable(blocks->pdata[i]);
        g_hash_table_insert(places, partial, expr_element(partial->type, block, from));
        g_hash_table_insert(places, reductions->totals->pdata[i],
                            to ? expr_element(partial->type, block, to) : expr_variable(partial));
    }
    Stmt *merge = stmt_duplicate(ir, reductions->merge);
    stmt_rewrite(merge, put_in_place, places);
    return merge;
}

static int64_t replace_by_lanes(const StageSite *site, const Nest *nest);

/* Folds the upper half of the lanes onto the lower, until few are left. Returns the bytes that this takes for each. */
static int64_t merge_lanes(const StageSite *site, Stmt *into, const Block *block, const GPtrArray *blocks)
{
    Ir *ir = site->ir;
    const Reductions *reductions = site->stage->reductions;
    Expr *zero = expr_index(ir, 0), *left = stmt_let(into, "lanes_left", expr_multiply(block->rows, block->columns));
    Expr *lane = expr_variable(variable_new(type_index(ir), "lane"));
    Stmt *halving = stmt_block(ir);
    Expr *half = stmt_let(halving, "half", expr_binary(OP_SHIFT_RIGHT, left, expr_index(ir, 1)));
    stmt_append(halving, stmt_assign(left, expr_subtract(left, half)));
    Stmt *pairs = stmt_append(
        halving, stmt_for(lane->variable, zero, half, merge_lane(ir, reductions, blocks, expr_add(lane, left), lane)));
    int64_t bytes = 0;
    if (!vector_obstacle(ir, pairs->body, &(Lanes){1, {lane->variable}, ir_table(ir), NULL})) {
        bytes = replace_by_lanes(site, &(Nest){.outer = pairs, .inner = pairs});
        stmt_append(into, stmt_while(expr_binary(OP_GREATER_EQUAL, left, expr_index(ir, FEWEST_TO_HALVE)), halving));
    }
    stmt_append(into, stmt_for(lane->variable, zero, left, merge_lane(ir, reductions, blocks, lane, NULL)));
    return (bytes + 1) / 2;
}

/* Declares the counter with its first value, and returns the number of turns. */
static Expr *open_loop(Stmt *block, const Stmt *loop, const char *name)
{
    stmt_append(block, stmt_declare(loop->variable, loop->value));
    return stmt_let(block, name, expr_subtract(loop->limit, expr_variable(loop->variable)));
}

/* Returns the bytes that each lane takes. */
static int64_t replace_by_lanes(const StageSite *site, const Nest *nest)
{
    Ir *ir = site->ir;
    Stmt *outer = nest->outer, *inner = nest->inner, *code = stmt_block(ir);
    Lanes lanes = {1 + (outer != inner), {outer->variable, inner->variable}, ir_table(ir), NULL};
    BlockPlan plan = {ir_table(ir), site->plan->float_mode != FP_STRICT};
    const GPtrArray *partials =
        nest->has_partials ? spread_partials(ir, site->stage->reductions, code, lanes.spread, plan.homes) : ir_list(ir);
    stmt_extend(code, vectorize(ir, inner->body, &lanes));

    Stmt *replacement = stmt_block(ir);
    Expr *one = expr_index(ir, 1), *rows = outer == inner ? one : open_loop(replacement, outer, "rows");
    Expr *columns = open_loop(replacement, inner, "columns");
    Expr *has_lanes = expr_and(expr_binary(OP_GREATER_EQUAL, rows, one), expr_binary(OP_GREATER_EQUAL, columns, one));
    Stmt *guarded = stmt_append(replacement, stmt_if(has_lanes, NULL, NULL))->body;
    Block block = block_new(guarded, rows, columns);
    int64_t kept_bytes = allocate_blocks(guarded, &block, partials);
    int64_t bytes = lower_to_blocks(guarded, &block, &lanes, code, &plan);
    if (partials->len) {
        int64_t merging = merge_lanes(site, guarded, &block, partials);
        bytes = MAX(bytes, merging);
        stmt_append(guarded, stmt_release(partials->pdata[0]));
    }
    *outer = *replacement;
    return kept_bytes + bytes;
}

Expr *run_as_lanes(const StageSite *site, const Nest *nest)
{
    Ir *ir = site->ir;
    int64_t lane_bytes = replace_by_lanes(site, nest);
    if (!nest->strip)
        return expr_multiply(nest->lanes, expr_index(ir, lane_bytes));
    int64_t strip = CLAMP(STRIP_BYTES / MAX(lane_bytes, 1), 1, LONGEST_STRIP);
    nest->strip->value = expr_index(ir, strip);
    return expr_index(ir, strip * lane_bytes);
}
