/* Moves matrices between their rows in memory and the anti-diagonals in the lanes. A vector of each row is loaded or
 * stored where that row is, and a square of those is transposed: by whole 16-byte pieces next to memory, and within
 * the pieces in the buffer. No processor has a cheaper shuffle than either. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_widen.h"
#include "backends/common/wavefront_block.h"

enum { PIECE_BYTES = 16, MAX_GROUP = 8, PREFETCH_BYTES = 256 };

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

/* A table's own buffer is under the table itself, so a stream's is under its variable. */
void declare_streams(Stmt *into, const Block *block)
{
    int count = block->vectors * block->lanes * block->lanes;
    FOR_EACH (Value, stream, streams_of(block->graph))
        g_hash_table_insert(block->buffers, stream->variable,
                            append_buffer(into, "incoming", stream->variable->type, count));
    FOR_EACH (Flow, store, graph_flows(block->graph, FLOW_STORE))
        g_hash_table_insert(block->buffers, store->held, append_buffer(into, "outgoing", store->held->type, count));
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
    int piece = MIN(block->lanes, PIECE_BYTES / block->graph->widest);
    Square square = {strip, block, first, new_counter(block->ir, "vector"), piece, block->lanes / piece};
    *into = append_loop(*into, square.vector, block_number(block, 0), block_number(block, block->vectors));
    return square;
}

/* Transposes each piece of `square->piece` vectors, or the pieces of `square->pieces` vectors. */
static void transpose(Stmt *into, const Square *square, Expr **vectors, bool within_pieces)
{
    int count = within_pieces ? square->piece : square->pieces, lanes = square->block->lanes, piece = square->piece;
    for (int round = 1; round < count; round *= 2) {
        Expr *next[MAX_GROUP];
        for (int i = 0; i < count; i++) {
            int sources[MOST_LANES], pair = within_pieces ? i / 2 : 2 * (i % (count / 2));
            int half = within_pieces ? i % 2 : i / (count / 2);
            for (int lane = 0; lane < lanes; lane++)
                sources[lane] = within_pieces
                                    ? lane % 2 * lanes + lane / piece * piece + (half * piece + lane % piece) / 2
                                    : (2 * (lane / piece) + half) * piece + lane % piece;
            Expr *partner = vectors[pair + (within_pieces ? count / 2 : 1)];
            next[i] = stmt_let(into, "mixed", shuffle_vectors(vectors[pair], partner, lanes, sources));
        }
        for (int i = 0; i < count; i++)
            vectors[i] = next[i];
    }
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
    transpose(into, square, vectors, true);
    for (int i = 0; i < square->piece; i++)
        stmt_append(into, store_vector(buffer, line_index(square, piece, block_number(block, i)), vectors[i]));
}

/* Runs `body` for the cells that the row in a lane has in the square. */
static Stmt *along_row(const Square *square, Expr *lane, const Stmt *body, GHashTable *spread, bool is_full)
{
    const Block *block = square->block;
    const Recurrence *recurrence = block->stage->recurrence;
    const Type *step = block->graph->step, *bits = type_integer(block->ir, step->bytes, false);
    Stmt *scope = stmt_block(block->ir), *into = scope;
    Expr *above =
        expr_multiply(expr_subtract(block_number(block, block->lanes - 1), lane), block_number(block, block->vectors));
    Expr *number = stmt_let(into, "number", expr_add(above, square->vector));
    Expr *start = stmt_let(into, "start", expr_subtract(square->first, number));
    Lanes lanes = {1, {recurrence->column}, spread, NULL};
    if (!is_full) {
        Expr *overlaps = expr_and(expr_binary(OP_GREATER, start, block_number(block, -block->lanes)),
                                  expr_binary(OP_LESS, start, square->strip->width));
        into =
            append_branch(into, expr_and(expr_binary(OP_GREATER_EQUAL, number, square->strip->idle), overlaps))->body;
        Expr *columns = expr_add(vector_offsets(bits, 0), vector_splat(expr_convert(bits, start)));
        lanes.active = stmt_let(into, "inside",
                                expr_binary(OP_LESS, columns, vector_splat(expr_convert(bits, square->strip->width))));
    }
    stmt_append(into, stmt_declare(recurrence->row, expr_add(square->strip->top, number)));
    stmt_append(into, stmt_declare(recurrence->column, expr_add(block->first[ALONG], start)));
    if (is_full) /* The rows of a strip are too many for a processor to follow by itself. */
        prefetch_matrices(into, block, body, PREFETCH_BYTES);
    stmt_extend(into, vectorize(block->ir, body, &lanes));
    return scope;
}

/* Runs `body` for one row of each piece. `lines` has, for each of the `variables` in turn, a vector for each piece. */
static void along_rows(Stmt *into, const Square *square, Expr *within, const Stmt *body, const GPtrArray *variables,
                       const GPtrArray *lines, Expr *is_full)
{
    Stmt *branch = append_branch(into, is_full);
    for (int piece = 0; piece < square->pieces; piece++) {
        GHashTable *spread = ir_table(square->block->ir);
        for (guint i = 0; i < variables->len; i++)
            g_hash_table_insert(spread, variables->pdata[i], lines->pdata[i * square->pieces + piece]);
        Expr *lane = line_number(square, block_number(square->block, piece), within);
        stmt_append(branch->body, along_row(square, lane, body, spread, true));
        stmt_append(branch->otherwise, along_row(square, lane, body, spread, false));
    }
}

void read_streams(Stmt *into, const Strip *strip, Expr *first, Expr *is_full)
{
    const Block *block = strip->block;
    Ir *ir = block->ir;
    GPtrArray *streams = streams_of(block->graph), *variables = ir_list(ir), *lines = ir_list(ir);
    if (!streams->len)
        return;
    Square square = open_square(&into, strip, first);
    Expr *within = new_counter(ir, "within");
    Stmt *body = stmt_block(ir),
         *loop = append_loop(into, within, block_number(block, 0), block_number(block, square.piece));
    FOR_EACH (Value, stream, streams) {
        Expr *value = stream->source == SOURCE_TABLE ? table_element(block, stream) : value_expr(stream);
        stmt_append(body, stmt_assign(expr_variable(stream->variable), value));
        g_ptr_array_add(variables, stream->variable);
        for (int piece = 0; piece < square.pieces; piece++)
            g_ptr_array_add(lines, stmt_let(loop, "line", vector_zero(value->type)));
    }
    along_rows(loop, &square, within, body, variables, lines, is_full);
    for (guint i = 0; i < variables->len; i++) {
        Expr **vectors = (Expr **)lines->pdata + (size_t)i * square.pieces;
        transpose(loop, &square, vectors, false);
        for (int piece = 0; piece < square.pieces; piece++)
            stmt_append(loop, store_vector(g_hash_table_lookup(block->buffers, variables->pdata[i]),
                                           line_index(&square, block_number(block, piece), within), vectors[piece]));
        transpose_within_pieces(into, &square, variables->pdata[i]);
    }
}

void write_streams(Stmt *into, const Strip *strip, Expr *first, Expr *is_full)
{
    const Block *block = strip->block;
    Ir *ir = block->ir;
    GPtrArray *stores = graph_flows(block->graph, FLOW_STORE), *variables = ir_list(ir), *lines = ir_list(ir);
    if (!stores->len)
        return;
    Square square = open_square(&into, strip, first);
    FOR_EACH (Flow, store, stores)
        transpose_within_pieces(into, &square, store->held);
    Expr *within = new_counter(ir, "within");
    Stmt *body = stmt_block(ir),
         *loop = append_loop(into, within, block_number(block, 0), block_number(block, square.piece));
    FOR_EACH (Flow, store, stores) {
        stmt_extend(body, store->leave);
        g_ptr_array_add(variables, store->held);
        for (int piece = 0; piece < square.pieces; piece++)
            g_ptr_array_add(lines, stmt_let(loop, "line",
                                            load_vector(g_hash_table_lookup(block->buffers, store->held),
                                                        line_index(&square, block_number(block, piece), within))));
        transpose(loop, &square, (Expr **)lines->pdata + lines->len - square.pieces, false);
    }
    along_rows(loop, &square, within, body, variables, lines, is_full);
}
