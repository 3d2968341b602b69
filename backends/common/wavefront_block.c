/* Runs a block strip by strip. What passes down, and what depends on the column alone, lies in a buffer along the
 * block; what belongs to the rows lies in a buffer for one strip, in the order of its lanes. */
#include "backends/common/wavefront_block.h"

#include "aecute/ir/walk.h"

static bool enters(const Graph *graph, const Value *value, FlowKind kind)
{
    FOR_EACH (Flow, flow, graph->flows)
        if (flow->in == value)
            return flow->kind == kind;
    return false;
}

bool lies_along_columns(const Graph *graph, const Value *value)
{
    return value->source == SOURCE_COLUMN || enters(graph, value, FLOW_DOWN);
}

bool lies_along_rows(const Graph *graph, const Value *value)
{
    return value->source == SOURCE_ROW || enters(graph, value, FLOW_ACROSS);
}

static Expr *element_of(const Block *block, const Value *value, Expr *index)
{
    return buffer_at(g_hash_table_lookup(block->buffers, value), index);
}

static void append_leaving(Stmt *into, const Block *block, FlowKind kind, Expr *index)
{
    FOR_EACH (Flow, flow, graph_flows(block->graph, kind)) {
        stmt_append(into, stmt_declare(flow->held, element_of(block, flow->in, index)));
        stmt_extend(into, stmt_duplicate(block->ir, flow->leave));
    }
}

/* Appends a loop over the strip's rows from number `first`, and returns its body. */
static Stmt *for_rows(Stmt *into, const Block *block, Expr *first, Expr **number, Expr **place)
{
    *number = new_counter(block->ir, "number");
    Stmt *body = append_loop(into, *number, first, block_number(block, (int64_t)block->lanes * block->vectors));
    const Type *bits = type_integer(block->ir, 4, false);
    Expr *natural = expr_convert(bits, *number), *vectors = expr_integer(bits, block->vectors);
    Expr *vector = expr_as_index(expr_binary(OP_REMAINDER, natural, vectors));
    Expr *lane =
        expr_subtract(block_number(block, block->lanes - 1), expr_as_index(expr_binary(OP_DIVIDE, natural, vectors)));
    *place = stmt_let(body, "place", expr_add(expr_multiply(vector, block_number(block, block->lanes)), lane));
    return body;
}

/* Idle rows are copies of the first real one. */
static void enter_rows(Stmt *into, const Strip *strip)
{
    const Block *block = strip->block;
    Expr *number, *place;
    Stmt *body = for_rows(into, block, block_number(block, 0), &number, &place);
    stmt_append(body, stmt_declare(block->stage->recurrence->row,
                                   expr_add(strip->top, expr_binary(OP_MAX, number, strip->idle))));
    FOR_EACH (Value, value, block->graph->values)
        if (lies_along_rows(block->graph, value))
            stmt_append(body, stmt_assign(element_of(block, value, place), value_expr(value)));
}

static void leave_rows(Stmt *into, const Strip *strip)
{
    const Block *block = strip->block;
    Expr *number, *place;
    Stmt *body = for_rows(into, block, strip->idle, &number, &place), *results = stmt_block(block->ir);
    stmt_append(body, stmt_declare(block->stage->recurrence->row, expr_add(strip->top, number)));
    append_leaving(body, block, FLOW_ACROSS, place);
    append_leaving(results, block, FLOW_PARTIAL, place);
    append_leaving(results, block, FLOW_LATCH, place);
    if (stmt_is_empty(results))
        return;
    stmt_append(body, stmt_declare(block->graph->origin, expr_subtract(block->first[ALONG], number)));
    stmt_append(body, reductions_share(block->ir, block->stage->reductions, results));
}

static void append_strips(Stmt *into, const Block *block, Expr *width)
{
    int64_t rows = (int64_t)block->lanes * block->vectors;
    Expr *first = new_counter(block->ir, "strip");
    Output output = plan_output(into, block);
    Stmt *body = append_strided_loop(into, first, block->first[DOWN], block->end[DOWN], rows);
    Expr *beyond = expr_subtract(expr_plus(first, rows), block->end[DOWN]);
    Strip strip = {block, NULL, stmt_let(body, "idle", expr_binary(OP_MAX, beyond, block_number(block, 0))), width,
                   output};
    strip.top = stmt_let(body, "top", expr_subtract(first, strip.idle));
    enter_rows(body, &strip);
    append_steps(stmt_append(body, stmt_block(block->ir)), &strip);
    leave_rows(body, &strip);
    finish_output(into, &output);
}

void append_block(Stmt *into, const Block *block)
{
    Ir *ir = block->ir;
    Expr *column = expr_subtract(axis_counter(block->stage, ALONG), block->first[ALONG]);
    Stmt *filling = stmt_block(ir), *draining = stmt_block(ir);
    FOR_EACH (Value, value, block->graph->values) {
        bool is_long = lies_along_columns(block->graph, value);
        if (!is_long && value->source != SOURCE_ROW && value->source != SOURCE_FLOW)
            continue;
        const char *name = ir_format(ir, "%s_by_%s", value->variable->name, is_long ? "column" : "row");
        int count = is_long ? block->most_columns : block->lanes * block->vectors;
        g_hash_table_insert(block->buffers, value, append_buffer(into, name, value->variable->type, count));
        if (is_long)
            stmt_append(filling, stmt_assign(element_of(block, value, column), value_expr(value)));
    }
    declare_streams(into, block);
    stmt_append(into, sweep_block(block, ALONG, filling, NULL));
    append_strips(into, block, stmt_let(into, "width", block_extent(block, ALONG)));
    append_leaving(draining, block, FLOW_DOWN, column);
    stmt_append(into, sweep_block(block, ALONG, draining, NULL));
}
