/* Moves matrices between their rows in memory and the anti-diagonals in the lanes. A vector of each row is loaded or
 * stored where that row is, and a square of those is transposed: by whole 16-byte pieces next to memory, and within
 * the pieces in the buffer. No processor has a cheaper shuffle than either. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_widen.h"
#include "backends/common/wavefront_block.h"

enum { MAX_GROUP = 8 };
/* The rows of a strip are too many for a processor to follow by itself. */
enum { PREFETCH_BYTES = 256 };

/* The square of one of a strip's vectors, for the steps from `first`. */
typedef struct {
    const Strip *strip;
    const Block *block;
    Expr *first, *vector;
    int piece, pieces; /* lanes in a piece, and pieces in a vector */
} Square;

static GPtrArray *streams_of(const Graph *graph)
{
    GPtrArray *streams = graph_values(graph, SOURCE_STREAM);
    g_ptr_array_extend(streams, graph_values(graph, SOURCE_TABLE), NULL, NULL);
    return streams;
}

bool has_streams(const Graph *graph)
{
    return streams_of(graph)->len || graph_flows(graph, FLOW_STORE)->len;
}

/* The squares are under the variables. Under a store itself are two vectors for each row: the last, and the latest. */
void declare_streams(Stmt *into, const Block *block)
{
    int count = block->vectors * block->lanes * block->lanes;
    FOR_EACH (Value, stream, streams_of(block->graph))
        g_hash_table_insert(block->buffers, stream->variable,
                            append_buffer(into, "incoming", stream->variable->type, count));
    FOR_EACH (Flow, store, graph_flows(block->graph, FLOW_STORE)) {
        g_hash_table_insert(block->buffers, store->held, append_buffer(into, "outgoing", store->held->type, count));
        g_hash_table_insert(block->buffers, store,
                            append_buffer(into, "outgoing_rows", store->held->type, INT64_C(2) * count));
    }
}

static Expr *index_in(const Block *block, Expr *vector, Expr *offset)
{
    Expr *lanes = block_number(block, block->lanes);
    return expr_multiply(expr_add(expr_multiply(vector, lanes), offset), lanes);
}

Expr *stream_index(const Block *block, int vector, Expr *offset)
{
    return index_in(block, block_number(block, vector), offset);
}

static Square open_square(Stmt **into, const Strip *strip, Expr *first)
{
    const Block *block = strip->block;
    int piece = lanes_in_piece(block);
    Square square = {strip, block, first, new_counter(block->ir, "vector"), piece, block->lanes / piece};
    *into = append_loop(*into, square.vector, block_number(block, 0), block_number(block, block->vectors));
    return square;
}

/* Of the square's line number `piece` * square->piece + `within`. */
static Expr *line_number(const Square *square, Expr *piece, Expr *within)
{
    return expr_add(expr_multiply(piece, block_number(square->block, square->piece)), within);
}

static Expr *line_index(const Square *square, Expr *piece, Expr *within)
{
    return index_in(square->block, square->vector, line_number(square, piece, within));
}

static void transpose_within_pieces(Stmt *into, const Square *square, const Variable *held)
{
    const Block *block = square->block;
    const Variable *buffer = g_hash_table_lookup(block->buffers, held);
    Expr *piece = new_counter(block->ir, "piece"), *vectors[MAX_GROUP];
    into = append_loop(into, piece, block_number(block, 0), block_number(block, square->pieces));
    for (int i = 0; i < square->piece; i++)
        vectors[i] = stmt_let(into, "line", load_vector(buffer, line_index(square, piece, block_number(block, i))));
    transpose_vectors(into, block, vectors, true);
    for (int i = 0; i < square->piece; i++)
        stmt_append(into, store_vector(buffer, line_index(square, piece, block_number(block, i)), vectors[i]));
}

/* The number within the strip of the row in a lane. */
static Expr *row_in_lane(const Square *square, Expr *lane)
{
    const Block *block = square->block;
    Expr *lanes_above = expr_subtract(block_number(block, block->lanes - 1), lane);
    return expr_add(expr_multiply(lanes_above, block_number(block, block->vectors)), square->vector);
}

static void declare_cell(Stmt *into, const Strip *strip, Expr *number, Expr *start)
{
    const Recurrence *recurrence = strip->block->stage->recurrence;
    stmt_append(into, stmt_declare(recurrence->row, expr_add(strip->top, number)));
    stmt_append(into, stmt_declare(recurrence->column, expr_add(strip->block->first[ALONG], start)));
}

static Stmt *along_row(const Block *block, const Stmt *body, GHashTable *spread, Expr *active)
{
    return vectorize(block->ir, body, &(Lanes){1, {block->stage->recurrence->column}, spread, active});
}

/* Runs `body` for those of a vector's worth of columns from `start` that the row has in the block. */
static void along_part_of_row(Stmt *into, const Strip *strip, Expr *number, Expr *start, const Stmt *body,
                              GHashTable *spread)
{
    const Block *block = strip->block;
    const Type *bits = type_integer(block->ir, block->graph->step->bytes, false);
    Expr *overlaps = expr_and(expr_binary(OP_GREATER, start, block_number(block, -block->lanes)),
                              expr_binary(OP_LESS, start, strip->width));
    into = append_branch(into, expr_and(expr_binary(OP_GREATER_EQUAL, number, strip->idle), overlaps))->body;
    Expr *columns = expr_add(vector_offsets(bits, 0), vector_splat(expr_convert(bits, start)));
    Expr *inside =
        stmt_let(into, "inside", expr_binary(OP_LESS, columns, vector_splat(expr_convert(bits, strip->width))));
    declare_cell(into, strip, number, start);
    stmt_extend(into, along_row(block, body, spread, inside));
}

/* Gives the streams' variables, as `spread` has them, the values of the row in a lane. */
static void read_row(Stmt *branch, const Square *square, Expr *lane, const Stmt *body, GHashTable *spread)
{
    Expr *number = row_in_lane(square, lane), *start = expr_subtract(square->first, number);
    Stmt *whole = stmt_append(branch->body, stmt_block(square->block->ir));
    declare_cell(whole, square->strip, number, start);
    prefetch_matrices(whole, square->block, body, false, PREFETCH_BYTES);
    stmt_extend(whole, along_row(square->block, body, spread, NULL));
    along_part_of_row(branch->otherwise, square->strip, number, start, body, spread);
}

void read_streams(Stmt *into, const Strip *strip, Expr *first, Expr *is_full)
{
    const Block *block = strip->block;
    Ir *ir = block->ir;
    GPtrArray *streams = streams_of(block->graph);
    if (!streams->len)
        return;
    Square square = open_square(&into, strip, first);
    Expr *within = new_counter(ir, "within"), *lines[MAX_GROUP];
    Stmt *loop = append_loop(into, within, block_number(block, 0), block_number(block, square.piece));
    FOR_EACH (Value, stream, streams) {
        Expr *value = stream->source == SOURCE_TABLE ? table_element(block, stream) : value_expr(stream);
        Stmt *body = stmt_as_block(ir, stmt_assign(expr_variable(stream->variable), value)),
             *branch = stmt_if(is_full, NULL, NULL);
        for (int piece = 0; piece < square.pieces; piece++) {
            GHashTable *spread = ir_table(ir);
            g_hash_table_insert(spread, stream->variable,
                                lines[piece] = stmt_let(loop, "line", vector_zero(value->type)));
            read_row(branch, &square, line_number(&square, block_number(block, piece), within), body, spread);
        }
        stmt_append(loop, branch);
        transpose_vectors(loop, block, lines, false);
        for (int piece = 0; piece < square.pieces; piece++)
            stmt_append(loop, store_vector(g_hash_table_lookup(block->buffers, stream->variable),
                                           line_index(&square, block_number(block, piece), within), lines[piece]));
        transpose_within_pieces(into, &square, stream->variable);
    }
}

/* Of the latest vector of a row. */
static Expr *latest_index(const Block *block, Expr *number)
{
    return expr_plus(expr_multiply(number, block_number(block, INT64_C(2) * block->lanes)), block->lanes);
}

static void transpose_to_rows(Stmt *into, const Square *square, const Flow *store)
{
    const Block *block = square->block;
    Expr *within = new_counter(block->ir, "within"), *lines[MAX_GROUP];
    transpose_within_pieces(into, square, store->held);
    into = append_loop(into, within, block_number(block, 0), block_number(block, square->piece));
    for (int piece = 0; piece < square->pieces; piece++)
        lines[piece] = stmt_let(into, "line",
                                load_vector(g_hash_table_lookup(block->buffers, store->held),
                                            line_index(square, block_number(block, piece), within)));
    transpose_vectors(into, block, lines, false);
    for (int piece = 0; piece < square->pieces; piece++) {
        Expr *number = row_in_lane(square, line_number(square, block_number(block, piece), within));
        stmt_append(
            into, store_vector(g_hash_table_lookup(block->buffers, store), latest_index(block, number), lines[piece]));
    }
}

static void write_whole_vector(Stmt *into, const Strip *strip, const Stmt *body, GHashTable *spread)
{
    const Block *block = strip->block;
    if (strip->output.streams) {
        Stmt *branch = append_branch(into, strip->output.streams);
        stmt_extend(branch->body, along_row(block, body, spread, NULL));
        stream_output(&strip->output, branch->body, expr_bool(block->ir, true));
        into = branch->otherwise;
    }
    prefetch_matrices(into, block, body, false, PREFETCH_BYTES);
    stmt_extend(into, along_row(block, body, spread, NULL));
}

/* A row's stores lag by as many columns as it takes to align them. */
static void write_row(Stmt *into, const Strip *strip, Expr *first, Expr *number)
{
    const Block *block = strip->block;
    Expr *start = expr_subtract(first, number), *lag = block_number(block, 0), *latest = latest_index(block, number);
    if (strip->output.access) {
        Expr *past = past_alignment(block, &strip->output, expr_add(block->first[ALONG], start));
        lag = stmt_let(into, "lag", expr_replace(past, block->stage->recurrence->row, expr_add(strip->top, number)));
    }
    start = stmt_let(into, "start", expr_subtract(start, lag));
    GHashTable *spread = ir_table(block->ir);
    Stmt *body = stmt_block(block->ir);
    FOR_EACH (Flow, store, graph_flows(block->graph, FLOW_STORE)) {
        const Variable *rows = g_hash_table_lookup(block->buffers, store);
        g_hash_table_insert(spread, store->held, stmt_let(into, "line", load_vector(rows, expr_subtract(latest, lag))));
        if (strip->output.access)
            stmt_append(into, store_vector(rows, expr_plus(latest, -block->lanes), load_vector(rows, latest)));
        stmt_extend(body, store->leave);
    }
    Expr *is_inside = expr_and(expr_binary(OP_GREATER_EQUAL, start, block_number(block, 0)),
                               expr_binary(OP_LESS_EQUAL, start, expr_plus(strip->width, -block->lanes)));
    Stmt *branch = append_branch(into, is_inside);
    declare_cell(branch->body, strip, number, start);
    write_whole_vector(branch->body, strip, body, spread);
    along_part_of_row(branch->otherwise, strip, number, start, body, spread);
}

void write_streams(Stmt *into, const Strip *strip, Expr *first)
{
    const Block *block = strip->block;
    GPtrArray *stores = graph_flows(block->graph, FLOW_STORE);
    if (!stores->len)
        return;
    Stmt *each_vector = into;
    Square square = open_square(&each_vector, strip, first);
    FOR_EACH (Flow, store, stores)
        transpose_to_rows(each_vector, &square, store);
    Expr *number = new_counter(block->ir, "number");
    write_row(append_loop(into, number, strip->idle, block_number(block, (int64_t)block->lanes * block->vectors)),
              strip, first, number);
}
