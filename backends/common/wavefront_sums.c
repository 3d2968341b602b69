/* Lanes along the row, for a cell that hands on to its right only running sums of integers and values that do not
 * depend on the cells to its left, or are chains (wavefront_chains.c). Summed areas are such. Matrices then need no
 * transposing, and stream through whole.
 */
#include "aecute/ir/walk.h"
#include "backends/common/vector_widen.h"
#include "backends/common/wavefront_block.h"

enum { PREFETCH_BYTES = 1280 };

typedef struct {
    RowVectors row;
    Stmt *after; /* the loop over the row's vectors */
} Summer;

/* Whether, in the flow's own bits, `operand` is what came in plus something that is not among the `unknown`. */
static bool adds_to(const Graph *graph, const Expr *operand, const Flow *flow, GHashTable *unknown)
{
    const Value *value = graph_value(graph, operand);
    if (operand->type->kind != TYPE_INTEGER || operand->type->bytes < flow->held->type->bytes || !value)
        return false;
    if (value->source != SOURCE_OPERATION)
        return value == flow->in;
    Expr *const *operands = value->expr->operands;
    if (value->expr->kind == EXPR_CONVERT)
        return adds_to(graph, operands[0], flow, unknown);
    bool adds = expr_is_binary(value->expr, OP_ADD);
    if (!adds && !expr_is_binary(value->expr, OP_SUBTRACT))
        return false;
    int running = adds && !expr_uses_any(operands[0], unknown);
    return !expr_uses_any(operands[!running], unknown) && adds_to(graph, operands[running], flow, unknown);
}

/* Takes out a flow whose values along the row follow from those of the flows that were taken before; or NULL. */
static const Flow *take_flow(const Graph *graph, GPtrArray *pending, bool *is_sum)
{
    GHashTable *unknown = graph_dependants(graph, pending);
    FOR_EACH (Flow, flow, pending) {
        *is_sum = expr_uses_any(flow->out, unknown);
        if (!*is_sum || adds_to(graph, flow->out, flow, unknown)) {
            g_ptr_array_remove(pending, flow);
            return flow;
        }
    }
    return NULL;
}

static GPtrArray *unchained_flows(const Graph *graph, const Chains *chains)
{
    GPtrArray *flows = graph_flows(graph, FLOW_ACROSS);
    for (guint i = 0; chains && i < chains->flows->len; i++)
        g_ptr_array_remove(flows, chains->flows->pdata[i]);
    return flows;
}

bool sums_along_rows(const Graph *graph, const Chains *chains)
{
    GPtrArray *pending = unchained_flows(graph, chains);
    while (take_flow(graph, pending, &(bool){false}))
        ;
    return !pending->len && !graph->keys->len && !graph_flows(graph, FLOW_PARTIAL)->len &&
           !graph_flows(graph, FLOW_LATCH)->len;
}

static Stmt *along_row(const RowVectors *row, const Stmt *stmt, GHashTable *spread)
{
    return vectorize(row->block->ir, stmt, &(Lanes){1, {row->block->stage->recurrence->column}, spread, row->active});
}

static void add_vector(const RowVectors *row, const Value *value)
{
    Variable *variable = value->variable;
    if (value->source == SOURCE_OPERATION) {
        FOR_EACH_PART (part, value->expr)
            if (part->kind == EXPR_VARIABLE)
                row_vector(row, part);
        g_hash_table_insert(row->vectors, variable,
                            stmt_let(row->body, variable->name, expr_in_lanes(row->vectors, value->expr)));
    } else if (value->source == SOURCE_UNIFORM || value->source == SOURCE_ROW) {
        g_hash_table_insert(row->vectors, variable,
                            stmt_let(row->before, variable->name, vector_splat(value_expr(value))));
    } else {
        Stmt *load = stmt_append(row->loads, stmt_assign(expr_variable(variable), value_expr(value)));
        g_hash_table_insert(row->vectors, variable, stmt_let(row->body, variable->name, vector_zero(variable->type)));
        stmt_extend(row->body, along_row(row, stmt_as_block(row->block->ir, load), row->vectors));
    }
}

Expr *row_vector(const RowVectors *row, Expr *operand)
{
    const Value *value = graph_value(row->block->graph, operand);
    if (value && !g_hash_table_contains(row->vectors, value->variable))
        add_vector(row, value);
    return expr_in_lanes(row->vectors, operand);
}

/* Lane i is lane `first` + `step` * i of the two joined; where that is negative, the first lane of `b`. */
static Expr *lanes_from(const Summer *summer, Expr *a, Expr *b, int first, int step)
{
    int lanes = summer->row.block->lanes, sources[MOST_LANES];
    for (int lane = 0; lane < lanes; lane++)
        sources[lane] = first + step * lane < 0 ? lanes : first + step * lane;
    return shuffle_vectors(a, b, lanes, sources);
}

/* Returns what comes into each cell. `carried` ends as the row's sum so far, in every lane. */
static Expr *sum_up(Summer *summer, const Flow *flow, Expr *carried)
{
    Ir *ir = summer->row.block->ir;
    const Type *type = flow->held->type, *bits = type_vector(type_integer(ir, MAX(type->bytes, 4), false));
    RowVectors from_zero = summer->row;
    from_zero.vectors = ir_table(ir);
    FOR_EACH (Value, value, summer->row.block->graph->values)
        if (g_hash_table_contains(summer->row.vectors, value->variable))
            g_hash_table_insert(from_zero.vectors, value->variable,
                                g_hash_table_lookup(summer->row.vectors, value->variable));
    g_hash_table_insert(from_zero.vectors, flow->in->variable, vector_zero(type));
    Expr *addends = stmt_let(summer->row.body, "addends", expr_convert(bits, row_vector(&from_zero, flow->out))),
         *sums = addends;
    for (int distance = 1; distance < summer->row.block->lanes; distance *= 2)
        sums = stmt_let(summer->row.body, "sums",
                        expr_add(sums, lanes_from(summer, sums, vector_zero(bits->lane), -distance, 1)));
    Expr *out = stmt_let(summer->row.body, flow->held->name, expr_add(expr_convert(bits, carried), sums));
    Expr *total =
        expr_add(expr_convert(bits, carried), lanes_from(summer, sums, sums, summer->row.block->lanes - 1, 0));
    stmt_append(summer->row.body, stmt_assign(carried, expr_convert(carried->type, total)));
    g_hash_table_insert(summer->row.vectors, flow->out->variable, expr_convert(carried->type, out));
    return expr_convert(carried->type, expr_subtract(out, addends));
}

/* `out` is what leaves each cell, or NULL for a sum. */
static void pass_across(Summer *summer, const Flow *flow, Expr *out)
{
    const Block *block = summer->row.block;
    Expr *carried = stmt_let(summer->row.before, flow->held->name, vector_splat(value_expr(flow->in)));
    Expr *in = !out ? sum_up(summer, flow, carried) : lanes_from(summer, carried, out, block->lanes - 1, 1);
    g_hash_table_insert(summer->row.vectors, flow->in->variable, stmt_let(summer->row.body, flow->held->name, in));
    if (out)
        stmt_append(summer->row.body, stmt_assign(carried, out));
    Expr *last =
        vector_call(VECTOR_EXTRACT, flow->held->type, 2, (Expr *[]){carried, block_number(block, block->lanes - 1)});
    stmt_append(summer->after, stmt_declare(flow->held, last));
    stmt_extend(summer->after, stmt_duplicate(block->ir, flow->leave));
}

static void store_values(Summer *summer)
{
    const Block *block = summer->row.block;
    GHashTable *spread = ir_table(block->ir);
    Stmt *stores = stmt_block(block->ir);
    FOR_EACH (Flow, flow, block->graph->flows)
        if (flow->kind != FLOW_ACROSS) {
            g_hash_table_insert(spread, flow->held,
                                vector_named(summer->row.body, flow->held->name, row_vector(&summer->row, flow->out)));
            stmt_extend(stores, flow->leave);
        }
    stmt_extend(summer->row.body, along_row(&summer->row, stores, spread));
}

static Summer sum_vector(const Block *block)
{
    Ir *ir = block->ir;
    Summer summer = {{block, stmt_block(ir), stmt_block(ir), ir_table(ir), stmt_block(ir), NULL}, stmt_block(ir)};
    RowVectors *row = &summer.row;
    stmt_append(row->before, vector_shape(ir, block->lanes, block->graph->widest));
    for (guint i = 0; block->chains && i < block->chains->flows->len; i++) {
        const Flow *flow = block->chains->flows->pdata[i];
        Expr *out = stmt_let(row->body, flow->held->name, load_chain(block, flow));
        if (flow->out->kind == EXPR_VARIABLE)
            g_hash_table_insert(row->vectors, flow->out->variable, out);
        pass_across(&summer, flow, out);
    }
    for (GPtrArray *pending = unchained_flows(block->graph, block->chains); pending->len;) {
        bool is_sum;
        const Flow *flow = take_flow(block->graph, pending, &is_sum);
        pass_across(&summer, flow, is_sum ? NULL : row_vector(row, flow->out));
    }
    store_values(&summer);
    prefetch_matrices(row->body, block, row->loads, true, PREFETCH_BYTES);
    return summer;
}

static void append_rows(Stmt *into, const Block *block, const Output *output)
{
    const Stage *stage = block->stage;
    Summer summer = sum_vector(block);
    if (output->streams)
        stream_output(output, summer.row.body, output->streams);
    Expr *lanes = block_number(block, block->lanes), *head = block_number(block, 0);
    Stmt *row = append_loop(into, axis_counter(stage, DOWN), block->first[DOWN], block->end[DOWN]);
    if (output->access)
        head =
            expr_binary(OP_REMAINDER, expr_subtract(lanes, past_alignment(block, output, block->first[ALONG])), lanes);
    Expr *first = stmt_let(row, "first", expr_binary(OP_MIN, expr_add(block->first[ALONG], head), block->end[ALONG]));
    Expr *tail = expr_binary(OP_REMAINDER, expr_subtract(block->end[ALONG], first), lanes);
    Expr *end = stmt_let(row, "end", expr_subtract(block->end[ALONG], tail));
    if (output->access)
        stmt_append(row, cells_of_row(stage, stage->recurrence->interior, block->first[ALONG], first));
    Stmt *vectors = append_strided_loop(summer.row.before, axis_counter(stage, ALONG), first, end, block->lanes);
    /* The processor does not foresee the next row of a part of a block. */
    if (block->chains && output->access)
        prefetch_matrices(output->streams ? append_branch(vectors, expr_not(output->streams))->body : vectors, block,
                          stmt_evaluate(output->access), true, PREFETCH_BYTES);
    stmt_extend(vectors, summer.row.body);
    stmt_extend(summer.row.before, summer.after);
    stmt_append(row, summer.row.before);
    stmt_append(row, cells_of_row(stage, stage->recurrence->interior, end, block->end[ALONG]));
}

/* Appends a loop over the parts of the block along an axis, and returns its body, in which `part` is one of them.
 * The first is shorter by `lead`. */
static Stmt *for_parts(Stmt *into, Block *part, int axis, int extent, Expr *lead)
{
    Expr *first = new_counter(part->ir, "at");
    Stmt *body = append_strided_loop(into, first, expr_subtract(part->first[axis], lead), part->end[axis], extent);
    part->first[axis] = stmt_let(body, axis == DOWN ? "top" : "left", expr_binary(OP_MAX, first, part->first[axis]));
    part->end[axis] = stmt_let(body, axis == DOWN ? "bottom" : "right",
                               expr_binary(OP_MIN, expr_plus(first, extent), part->end[axis]));
    return body;
}

void append_summed_rows(Stmt *into, const Block *block)
{
    Output output = plan_output(into, block);
    Block part = *block;
    Stmt *body = into;
    if (block->chains) {
        Expr *lead = block_number(block, 0);
        body = for_parts(into, &part, DOWN, block->lanes, lead);
        /* With many pitches, no row then has scalars where two parts meet. */
        if (output.access)
            lead = expr_replace(past_alignment(block, &output, block->first[ALONG]), block->stage->recurrence->row,
                                part.first[DOWN]);
        body = for_parts(body, &part, ALONG, block->most_columns, lead);
        append_chains(body, &part);
    }
    append_rows(body, &part, &output);
    finish_output(into, &output);
}
