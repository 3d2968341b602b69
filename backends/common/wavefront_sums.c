/* Lanes along the row, for a cell that hands on to its right only running sums of integers and values that do not
 * depend on the cells to its left. Summed areas are such. Matrices then need no transposing, and stream through whole.
 */
#include "aecute/ir/walk.h"
#include "backends/common/vector_widen.h"
#include "backends/common/wavefront_block.h"

enum { PREFETCH_BYTES = 1280 };

typedef struct {
    const Block *block;
    Stmt *before, *body, *after; /* of the loop over a row's vectors */
    GHashTable *vectors;         /* by the graph's variables */
} Summer;

static const Value *value_of(const Graph *graph, const Expr *operand)
{
    FOR_EACH (Value, value, graph->values)
        if (expr_is_variable(operand, value->variable))
            return value;
    return NULL;
}

/* The set of the variables that depend on the flows. */
static GHashTable *dependants(const Graph *graph, const GPtrArray *flows)
{
    GHashTable *set = ir_table(graph->step->ir);
    FOR_EACH (Flow, flow, flows)
        g_hash_table_add(set, flow->in->variable);
    FOR_EACH (Value, value, graph_values(graph, SOURCE_OPERATION))
        if (expr_uses_any(value->expr, set))
            g_hash_table_add(set, value->variable);
    return set;
}

/* Whether, in the flow's own bits, `operand` is what came in plus something that is not among the `unknown`. */
static bool adds_to(const Graph *graph, const Expr *operand, const Flow *flow, GHashTable *unknown)
{
    const Value *value = value_of(graph, operand);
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
    GHashTable *unknown = dependants(graph, pending);
    FOR_EACH (Flow, flow, pending) {
        *is_sum = expr_uses_any(flow->out, unknown);
        if (!*is_sum || adds_to(graph, flow->out, flow, unknown)) {
            g_ptr_array_remove(pending, flow);
            return flow;
        }
    }
    return NULL;
}

bool sums_along_rows(const Graph *graph)
{
    GPtrArray *pending = graph_flows(graph, FLOW_ACROSS);
    while (take_flow(graph, pending, &(bool){false}))
        ;
    return !pending->len && !graph->keys->len && !graph_flows(graph, FLOW_PARTIAL)->len &&
           !graph_flows(graph, FLOW_LATCH)->len;
}

static Stmt *along_row(const Summer *summer, const Stmt *stmt, GHashTable *spread)
{
    return vectorize(summer->block->ir, stmt, &(Lanes){1, {summer->block->stage->recurrence->column}, spread, NULL});
}

static void load_values(Summer *summer)
{
    const Graph *graph = summer->block->graph;
    Stmt *loads = stmt_block(summer->block->ir);
    FOR_EACH (Value, value, graph->values) {
        bool varies = value->source == SOURCE_STREAM || lies_along_columns(graph, value);
        if (varies)
            stmt_append(loads, stmt_assign(expr_variable(value->variable), value_expr(value)));
        if (varies || value->source == SOURCE_UNIFORM || value->source == SOURCE_ROW)
            g_hash_table_insert(
                summer->vectors, value->variable,
                stmt_let(varies ? summer->body : summer->before, value->variable->name,
                         varies ? vector_zero(value->variable->type) : vector_splat(value_expr(value))));
    }
    prefetch_matrices(summer->body, summer->block, loads, true, PREFETCH_BYTES);
    stmt_extend(summer->body, along_row(summer, loads, summer->vectors));
}

static Expr *compute(Summer *summer, GHashTable *vectors, Expr *operand)
{
    const Value *value = value_of(summer->block->graph, operand);
    if (value && !g_hash_table_contains(vectors, value->variable)) {
        FOR_EACH_PART (part, value->expr)
            if (part->kind == EXPR_VARIABLE)
                compute(summer, vectors, part);
        g_hash_table_insert(vectors, value->variable,
                            stmt_let(summer->body, value->variable->name, expr_in_lanes(vectors, value->expr)));
    }
    return expr_in_lanes(vectors, operand);
}

/* Lane i is lane `first` + `step` * i of the two joined; where that is negative, the first lane of `b`. */
static Expr *lanes_from(const Summer *summer, Expr *a, Expr *b, int first, int step)
{
    int lanes = summer->block->lanes, sources[MOST_LANES];
    for (int lane = 0; lane < lanes; lane++)
        sources[lane] = first + step * lane < 0 ? lanes : first + step * lane;
    return shuffle_vectors(a, b, lanes, sources);
}

/* Returns what comes into each cell. `carried` ends as the row's sum so far, in every lane. */
static Expr *sum_up(Summer *summer, const Flow *flow, Expr *carried)
{
    Ir *ir = summer->block->ir;
    const Type *type = flow->held->type, *bits = type_vector(type_integer(ir, MAX(type->bytes, 4), false));
    GHashTable *from_zero = ir_table(ir);
    FOR_EACH (Value, value, summer->block->graph->values)
        if (g_hash_table_contains(summer->vectors, value->variable))
            g_hash_table_insert(from_zero, value->variable, g_hash_table_lookup(summer->vectors, value->variable));
    g_hash_table_insert(from_zero, flow->in->variable, vector_zero(type));
    Expr *addends = stmt_let(summer->body, "addends", expr_convert(bits, compute(summer, from_zero, flow->out))),
         *sums = addends;
    for (int distance = 1; distance < summer->block->lanes; distance *= 2)
        sums = stmt_let(summer->body, "sums",
                        expr_add(sums, lanes_from(summer, sums, vector_zero(bits->lane), -distance, 1)));
    Expr *out = stmt_let(summer->body, flow->held->name, expr_add(expr_convert(bits, carried), sums));
    Expr *total = expr_add(expr_convert(bits, carried), lanes_from(summer, sums, sums, summer->block->lanes - 1, 0));
    stmt_append(summer->body, stmt_assign(carried, expr_convert(carried->type, total)));
    g_hash_table_insert(summer->vectors, flow->out->variable, expr_convert(carried->type, out));
    return expr_convert(carried->type, expr_subtract(out, addends));
}

static void pass_across(Summer *summer, const Flow *flow, bool is_sum)
{
    const Block *block = summer->block;
    Expr *carried = stmt_let(summer->before, flow->held->name, vector_splat(value_expr(flow->in)));
    Expr *out = is_sum ? NULL : compute(summer, summer->vectors, flow->out);
    Expr *in = is_sum ? sum_up(summer, flow, carried) : lanes_from(summer, carried, out, block->lanes - 1, 1);
    g_hash_table_insert(summer->vectors, flow->in->variable, stmt_let(summer->body, flow->held->name, in));
    if (out)
        stmt_append(summer->body, stmt_assign(carried, out));
    Expr *last =
        vector_call(VECTOR_EXTRACT, flow->held->type, 2, (Expr *[]){carried, block_number(block, block->lanes - 1)});
    stmt_append(summer->after, stmt_declare(flow->held, last));
    stmt_extend(summer->after, stmt_duplicate(block->ir, flow->leave));
}

static void store_values(Summer *summer)
{
    const Block *block = summer->block;
    GHashTable *spread = ir_table(block->ir);
    Stmt *stores = stmt_block(block->ir);
    FOR_EACH (Flow, flow, block->graph->flows)
        if (flow->kind != FLOW_ACROSS) {
            g_hash_table_insert(
                spread, flow->held,
                vector_named(summer->body, flow->held->name, compute(summer, summer->vectors, flow->out)));
            stmt_extend(stores, flow->leave);
        }
    stmt_extend(summer->body, along_row(summer, stores, spread));
}

void append_summed_rows(Stmt *into, const Block *block)
{
    Ir *ir = block->ir;
    const Stage *stage = block->stage;
    Summer summer = {block, stmt_block(ir), stmt_block(ir), stmt_block(ir), ir_table(ir)};
    stmt_append(summer.before, vector_shape(ir, block->lanes, block->graph->widest));
    load_values(&summer);
    for (GPtrArray *pending = graph_flows(block->graph, FLOW_ACROSS); pending->len;) {
        bool is_sum;
        const Flow *flow = take_flow(block->graph, pending, &is_sum);
        pass_across(&summer, flow, is_sum);
    }
    store_values(&summer);

    Output output = plan_output(into, block);
    if (output.streams)
        stream_output(&output, summer.body, output.streams);
    Expr *lanes = block_number(block, block->lanes), *head = block_number(block, 0);
    Stmt *row = append_loop(into, axis_counter(stage, DOWN), block->first[DOWN], block->end[DOWN]);
    if (output.access)
        head =
            expr_binary(OP_REMAINDER, expr_subtract(lanes, past_alignment(block, &output, block->first[ALONG])), lanes);
    Expr *first = stmt_let(row, "first", expr_binary(OP_MIN, expr_add(block->first[ALONG], head), block->end[ALONG]));
    Expr *tail = expr_binary(OP_REMAINDER, expr_subtract(block->end[ALONG], first), lanes);
    Expr *end = stmt_let(row, "end", expr_subtract(block->end[ALONG], tail));
    if (output.access)
        stmt_append(row, cells_of_row(stage, stage->recurrence->interior, block->first[ALONG], first));
    stmt_extend(append_strided_loop(summer.before, axis_counter(stage, ALONG), first, end, block->lanes), summer.body);
    stmt_extend(summer.before, summer.after);
    stmt_append(row, summer.before);
    stmt_append(row, cells_of_row(stage, stage->recurrence->interior, end, block->end[ALONG]));
    finish_output(into, &output);
}
