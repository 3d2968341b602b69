/* Values that run along a row in an order that must be kept, such as a running sum of floats, but need nothing from the
 * rows above. As many rows as there are lanes compute them side by side, a transposed square at a time, into buffers
 * from which wavefront_sums.c takes them row by row. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_widen.h"
#include "backends/common/wavefront_block.h"

/* Each costs a transposition, and the squares of more would not fit the registers. */
enum { MOST_CHAINS = 2, MOST_INPUTS = 2, PREFETCH_BYTES = 256 };

typedef struct {
    Expr *lines[MOST_LANES];
} Square;

static GPtrArray *flows_free_of_rows_above(const Graph *graph)
{
    GPtrArray *free = graph_flows(graph, FLOW_ACROSS), *bound = graph_flows(graph, FLOW_DOWN);
    for (guint known = 0; known < bound->len;) {
        known = bound->len;
        GHashTable *unknown = graph_dependants(graph, bound);
        FOR_EACH (Flow, flow, free)
            if (expr_uses_any(flow->out, unknown)) {
                g_ptr_array_remove(free, flow);
                g_ptr_array_add(bound, flow);
            }
    }
    return free;
}

/* What the chains take from each cell: the last values on the way to them that do not depend on them. */
static void find_inputs(const Graph *graph, const Expr *expr, GHashTable *chained, GPtrArray *inputs)
{
    FOR_EACH_PART (part, expr) {
        const Value *value = graph_value(graph, part);
        if (!value || value->source == SOURCE_FLOW || value->source == SOURCE_UNIFORM)
            continue;
        if (g_hash_table_contains(chained, value->variable))
            find_inputs(graph, value->expr, chained, inputs);
        else
            list_add_once(inputs, (void *)value);
    }
}

Chains *find_chains(const Graph *graph, const VectorUnit *unit)
{
    Ir *ir = graph->step->ir;
    Chains *chains = IR_NEW(ir, Chains, flows_free_of_rows_above(graph), ir_list(ir));
    if (!is_x86(unit) || !graph_flows(graph, FLOW_STORE)->len || !chains->flows->len ||
        chains->flows->len > MOST_CHAINS)
        return NULL;
    GHashTable *chained = graph_dependants(graph, chains->flows);
    FOR_EACH (Flow, flow, chains->flows)
        find_inputs(graph, flow->out, chained, chains->inputs);
    FOR_EACH (Value, input, chains->inputs)
        if (input->variable->type->kind == TYPE_BOOL)
            return NULL;
    return chains->inputs->len <= MOST_INPUTS ? chains : NULL;
}

int most_chained_columns(const Block *block, int buffer_bytes)
{
    enum { MOST_BYTES = 65 << 10 }; /* for rows of 1,024 floats; more spill too far from the first cache */
    int vectors = MIN(buffer_bytes, MOST_BYTES) / ((int)block->chains->flows->len * block->lanes * block->unit->bytes);
    /* An odd number of them in a row keeps the rows out of each other's way in the cache. */
    return (vectors - !(vectors % 2)) * block->lanes;
}

static Expr *chain_index(const Block *block, Expr *number)
{
    return expr_add(expr_multiply(number, block_number(block, block->most_columns)),
                    expr_subtract(axis_counter(block->stage, ALONG), block->first[ALONG]));
}

Expr *load_chain(const Block *block, const Flow *flow)
{
    return load_vector(g_hash_table_lookup(block->buffers, flow),
                       chain_index(block, expr_subtract(axis_counter(block->stage, DOWN), block->first[DOWN])));
}

/* Appends a scope for one of the rows. Those past the block's end repeat its last. */
static Stmt *in_row(Stmt *into, const Block *block, Expr *number)
{
    Stmt *scope = stmt_append(into, stmt_block(block->ir));
    stmt_append(scope,
                stmt_declare(block->stage->recurrence->row, expr_binary(OP_MIN, expr_add(block->first[DOWN], number),
                                                                        expr_plus(block->end[DOWN], -1))));
    return scope;
}

static void transpose_square(Stmt *into, const Block *block, Square *square)
{
    int piece = lanes_in_piece(block), pieces = block->lanes / piece;
    for (int within = 0; within < piece; within++) {
        Expr *lines[MOST_LANES];
        for (int i = 0; i < pieces; i++)
            lines[i] = square->lines[i * piece + within];
        transpose_vectors(into, block, lines, false);
        for (int i = 0; i < pieces; i++)
            square->lines[i * piece + within] = lines[i];
    }
    for (int first = 0; first < block->lanes; first += piece)
        transpose_vectors(into, block, square->lines + first, true);
}

/* Leaves a line for each column in each of `squares`. */
static void read_inputs(Stmt *into, const Block *block, Square *squares)
{
    const GPtrArray *inputs = block->chains->inputs;
    const Type *step = block->graph->step;
    Expr *left = expr_subtract(block->end[ALONG], axis_counter(block->stage, ALONG));
    Expr *inside =
        stmt_let(into, "inside", expr_binary(OP_LESS, vector_offsets(step, 0), vector_splat(expr_convert(step, left))));
    for (int number = 0; number < block->lanes; number++) {
        for (guint i = 0; i < inputs->len; i++)
            squares[i].lines[number] = stmt_let(into, "line", vector_zero(((Value *)inputs->pdata[i])->variable->type));
        Stmt *scope = in_row(into, block, block_number(block, number));
        RowVectors row = {block, scope, scope, ir_table(block->ir), stmt_block(block->ir), inside};
        for (guint i = 0; i < inputs->len; i++)
            stmt_append(scope, stmt_assign(squares[i].lines[number],
                                           row_vector(&row, expr_variable(((Value *)inputs->pdata[i])->variable))));
        prefetch_matrices(scope, block, row.loads, false, PREFETCH_BYTES);
    }
    for (guint i = 0; i < inputs->len; i++)
        transpose_square(into, block, &squares[i]);
}

/* One column of all the rows. */
static void append_step(Stmt *into, const Block *block, Expr *const *carried, const Square *inputs, Square *outputs,
                        int column)
{
    const Chains *chains = block->chains;
    RowVectors across = {block, into, into, ir_table(block->ir), NULL, NULL};
    for (guint i = 0; i < chains->inputs->len; i++)
        g_hash_table_insert(across.vectors, ((Value *)chains->inputs->pdata[i])->variable, inputs[i].lines[column]);
    for (guint i = 0; i < chains->flows->len; i++)
        g_hash_table_insert(across.vectors, ((Flow *)chains->flows->pdata[i])->in->variable, carried[i]);
    for (guint i = 0; i < chains->flows->len; i++)
        outputs[i].lines[column] = stmt_let(into, "line", row_vector(&across, ((Flow *)chains->flows->pdata[i])->out));
    for (guint i = 0; i < chains->flows->len; i++)
        stmt_append(into, stmt_assign(carried[i], outputs[i].lines[column]));
}

static Expr *enter_chain(Stmt *into, const Block *block, const Flow *flow)
{
    Variable *starts = append_buffer(into, "starts", flow->held->type, block->lanes);
    Expr *number = new_counter(block->ir, "number"), *zero = block_number(block, 0);
    Stmt *scope = in_row(append_loop(into, number, zero, block_number(block, block->lanes)), block, number);
    stmt_append(scope, stmt_assign(buffer_at(starts, number), value_expr(flow->in)));
    return stmt_let(into, flow->held->name, load_vector(starts, zero));
}

void append_chains(Stmt *into, const Block *block)
{
    const GPtrArray *flows = block->chains->flows;
    FOR_EACH (Flow, flow, flows)
        g_hash_table_insert(
            block->buffers, flow,
            append_buffer(into, "chained", flow->held->type, (int64_t)block->lanes * block->most_columns));
    into = stmt_append(into, stmt_block(block->ir));
    stmt_append(into, vector_shape(block->ir, block->lanes, block->graph->widest));
    Expr *carried[MOST_CHAINS] = {0};
    for (guint i = 0; i < flows->len; i++)
        carried[i] = enter_chain(into, block, flows->pdata[i]);
    into = append_strided_loop(into, axis_counter(block->stage, ALONG), block->first[ALONG], block->end[ALONG],
                               block->lanes);
    Square inputs[MOST_INPUTS] = {0}, outputs[MOST_CHAINS] = {0};
    read_inputs(into, block, inputs);
    for (int column = 0; column < block->lanes; column++)
        append_step(into, block, carried, inputs, outputs, column);
    for (guint i = 0; i < flows->len; i++) {
        transpose_square(into, block, &outputs[i]);
        for (int number = 0; number < block->lanes; number++)
            stmt_append(into, store_vector(g_hash_table_lookup(block->buffers, flows->pdata[i]),
                                           chain_index(block, block_number(block, number)), outputs[i].lines[number]));
    }
}
