/* On x86, stores a recurrence's matrix in aligned vectors, and past the cache if it is large. That also spares the
 * cache the rows of a strip, which with some pitches all compete for the same few places in it. */
#include "aecute/ir/walk.h"
#include "backends/common/wavefront_block.h"

/* A matrix of this size would not stay in the cache. */
static const int64_t STREAMED_BYTES = 32 << 20;

/* The first place that every cell stores to, and that lies next to its neighbour's. */
static Expr *contiguous_store(const Block *block)
{
    FOR_EACH (Flow, flow, graph_flows(block->graph, FLOW_STORE))
        FOR_EACH (Stmt, stmt, flow->leave->statements)
            if (vector_stored(stmt) &&
                expr_is_integer(access_step(stmt->target, block->stage->recurrence->column), stmt->target->type->bytes))
                return stmt->target;
    return NULL;
}

static bool is_loaded(const Graph *graph, const Expr *access)
{
    FOR_EACH (Value, stream, graph_values(graph, SOURCE_STREAM))
        FOR_EACH_PART (part, stream->expr)
            if (part->kind == EXPR_ACCESS && part->layout->array == access->layout->array)
                return true;
    return false;
}

static Expr *band_extent(const Block *block, int axis)
{
    return expr_subtract(expr_variable(block->stage->axes[axis].end), expr_variable(block->stage->axes[axis].first));
}

Output plan_output(Stmt *into, const Block *block)
{
    Output output = {is_x86(block->unit) ? contiguous_store(block) : NULL, NULL};
    if (!output.access)
        return output;
    int bytes = output.access->type->bytes;
    if (bytes * block->lanes != block->unit->bytes || is_loaded(block->graph, output.access))
        return output;
    Expr *rows = expr_binary(OP_DIVIDE, block_number(block, STREAMED_BYTES / bytes), band_extent(block, ALONG));
    output.streams = stmt_let(into, "is_large", expr_binary(OP_GREATER, band_extent(block, DOWN), rows));
    return output;
}

Expr *past_alignment(const Block *block, const Output *output, Expr *column)
{
    Place place = place_of(expr_replace(output->access, block->stage->recurrence->column, column));
    int64_t bytes = output->access->type->bytes;
    Expr *excess =
        expr_binary(OP_BIT_AND, expr_as_index(expr_address(&place)), block_number(block, block->lanes * bytes - 1));
    return expr_binary(OP_DIVIDE, excess, block_number(block, bytes));
}

void stream_output(const Output *output, Stmt *code, Expr *wanted)
{
    FOR_EACH (Stmt, stmt, code->statements) {
        Expr *access = vector_stored(stmt), *store = stmt->value;
        if (access && vector_op(store) == VECTOR_STORE && access->layout->array == output->access->layout->array)
            stmt->value =
                vector_call(VECTOR_STREAM, store->type, 5,
                            (Expr *[]){store->operands[0], access, store->operands[2], store->operands[3], wanted});
    }
}

void finish_output(Stmt *into, const Output *output)
{
    if (output->streams)
        stmt_append(append_branch(into, output->streams)->body,
                    stmt_evaluate(expr_call(type_void(output->streams->type->ir), "ae_fence", 0, NULL)));
}
