/* Small pieces of the code for a block. */
#include "aecute/ir/walk.h"
#include "backends/common/wavefront_block.h"

Expr *block_extent(const Block *block, int axis)
{
    return expr_subtract(block->end[axis], block->first[axis]);
}

Expr *block_number(const Block *block, int64_t value)
{
    return expr_index(block->ir, value);
}

Expr *axis_counter(const Stage *stage, int axis)
{
    return expr_variable(axis == DOWN ? stage->recurrence->row : stage->recurrence->column);
}

Expr *load_vector(const Variable *buffer, Expr *index)
{
    Ir *ir = buffer->type->ir;
    Expr *operands[] = {vector_all(ir), buffer_at(buffer, index), expr_index(ir, buffer->element->bytes)};
    return vector_call(VECTOR_LOAD, type_vector(buffer->element), G_N_ELEMENTS(operands), operands);
}

Stmt *store_vector(const Variable *buffer, Expr *index, Expr *vector)
{
    Ir *ir = buffer->type->ir;
    Expr *operands[] = {vector_all(ir), buffer_at(buffer, index), vector, expr_index(ir, buffer->element->bytes)};
    return stmt_evaluate(vector_call(VECTOR_STORE, type_void(ir), G_N_ELEMENTS(operands), operands));
}

Expr *expr_in_lanes(GHashTable *vectors, Expr *scalar)
{
    if (scalar->kind == EXPR_VARIABLE)
        return g_hash_table_lookup(vectors, scalar->variable);
    if (!scalar->count)
        return vector_splat(scalar);
    Expr node = *scalar, *operands[scalar->count];
    for (int i = 0; i < scalar->count; i++)
        operands[i] = expr_in_lanes(vectors, scalar->operands[i]);
    node.type = type_vector(scalar->type);
    node.operands = operands;
    return expr_node(node);
}

/* The place to fetch for an access to a matrix, or NULL. Naming it must load nothing that the cells would not. */
static Expr *place_ahead(const Recurrence *recurrence, Expr *access, bool is_certain, bool in_next_row, int bytes)
{
    const Expr *step = access_step(access, recurrence->column);
    Place place = place_of(access);
    bool is_in_table = expr_may_trap(place.base);
    if (!step || step->kind != EXPR_INTEGER || !step->integer || !place.array || !expr_uses(access, recurrence->row) ||
        expr_may_trap(place_byte_offset(&place)) || (is_in_table && !is_certain))
        return NULL;
    if (in_next_row && !is_in_table)
        return expr_replace(access, recurrence->row, expr_plus(expr_variable(recurrence->row), 1));
    return expr_replace(access, recurrence->column,
                        expr_plus(expr_variable(recurrence->column), bytes / ABS(step->integer)));
}

void prefetch_matrices(Stmt *into, const Block *block, const Stmt *body, bool in_next_row, int bytes)
{
    bool is_certain = !stmt_contains(body, STMT_IF);
    FOR_EACH_EXPR (expr, body)
        is_certain &= !expr_is_lazy(expr);
    GHashTable *fetched = ir_table(block->ir);
    FOR_EACH_EXPR (expr, body) {
        Expr *place = expr->kind == EXPR_ACCESS
                          ? place_ahead(block->stage->recurrence, expr, is_certain, in_next_row, bytes)
                          : NULL;
        if (place && g_hash_table_add(fetched, (void *)expr->layout->array))
            stmt_append(into, stmt_evaluate(vector_call(VECTOR_PREFETCH, type_void(block->ir), 1, &place)));
    }
}

Expr *shuffle_vectors(Expr *first, Expr *second, int lanes, const int *sources)
{
    Expr *operands[2 + MOST_LANES];
    operands[0] = first;
    operands[1] = second;
    for (int lane = 0; lane < lanes; lane++)
        operands[2 + lane] = expr_index(first->type->ir, sources[lane]);
    return vector_call(VECTOR_SHUFFLE, first->type, 2 + lanes, operands);
}

int lanes_in_piece(const Block *block)
{
    enum { PIECE_BYTES = 16 };
    return MIN(block->lanes, PIECE_BYTES / block->graph->widest);
}

void transpose_vectors(Stmt *into, const Block *block, Expr **vectors, bool within_pieces)
{
    int lanes = block->lanes, piece = lanes_in_piece(block), count = within_pieces ? piece : lanes / piece;
    for (int i = 0; count > 1 && is_x86(block->unit) && i < count; i++)
        stmt_append(into, stmt_evaluate(vector_call(VECTOR_KEEP, type_void(block->ir), 1, &vectors[i])));
    for (int round = 1; round < count; round *= 2) {
        Expr *next[MOST_LANES];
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

Stmt *reductions_share(Ir *ir, const Reductions *reductions, const Stmt *cells)
{
    Stmt *share = stmt_block(ir);
    stmt_extend(share, reductions->start);
    stmt_extend(share, cells);
    stmt_extend(share, reductions->merge);
    share = stmt_copy(ir, share);
    for (guint i = 0; i < reductions->totals->len; i++)
        stmt_replace(share, reductions->totals->pdata[i], expr_variable(reductions->partials->pdata[i]));
    return share;
}

bool is_x86(const VectorUnit *unit)
{
    return unit->isa == ISA_AVX2 || unit->isa == ISA_AVX512;
}

int sweep_lanes(const VectorUnit *unit)
{
    return unit->bytes / 4;
}

void update_scan(Stmt *body, const Scan *scan, Expr *value)
{
    append_update(body, OP_MIN, expr_variable(scan->low), value);
    append_update(body, OP_MAX, expr_variable(scan->high), value);
}

/* Gives each lane its own copy of the extreme in `before`, and joins them again in `after`. */
static void spread_extreme(Lanes *lanes, Op op, Variable *variable, Stmt *before, Stmt *after, Expr *lane)
{
    Expr *scalar = expr_variable(variable), *vector = stmt_let(before, variable->name, vector_splat(scalar));
    g_hash_table_insert(lanes->spread, variable, vector);
    Expr *own = vector_call(VECTOR_EXTRACT, scalar->type, 2, (Expr *[]){vector, lane});
    append_update(after, op, scalar, own);
}

Stmt *sweep_block(const Block *block, int axis, Stmt *body, const GPtrArray *scans)
{
    Ir *ir = block->ir;
    Expr *counter = axis_counter(block->stage, axis), *lane = new_counter(ir, "lane"), *at = new_counter(ir, "at");
    Stmt *before = stmt_block(ir), *after = stmt_block(ir), *sweep = stmt_block(ir);
    Lanes lanes = {1, {counter->variable}, ir_table(ir), NULL};
    for (guint i = 0; scans && i < scans->len; i++) {
        spread_extreme(&lanes, OP_MIN, ((Scan *)scans->pdata[i])->low, before, after, lane);
        spread_extreme(&lanes, OP_MAX, ((Scan *)scans->pdata[i])->high, before, after, lane);
    }
    Stmt *code = vector_obstacle(ir, body, &lanes) ? NULL : vectorize(ir, body, &lanes);
    FOR_EACH_EXPR (expr, code ? code : sweep)
        if (vector_op(expr) == VECTOR_EACH || (block->unit->bytes == 16 && expr->type->lane && expr->type->bytes > 4))
            code = NULL;
    if (!code || stmt_is_empty(code))
        return stmt_is_empty(body) ? body : stmt_for(counter->variable, block->first[axis], block->end[axis], body);

    int widest = MAX(widest_lane(code), 4), count = block->unit->bytes / widest;
    stmt_append(sweep, vector_shape(ir, count, widest));
    stmt_extend(sweep, before);
    Stmt *turn = append_strided_loop(sweep, at, block->first[axis], block->end[axis], count);
    stmt_append(turn, stmt_declare(counter->variable, expr_binary(OP_MIN, at, expr_plus(block->end[axis], -count))));
    stmt_extend(turn, code);
    if (!stmt_is_empty(after))
        stmt_extend(append_loop(sweep, lane, block_number(block, 0), block_number(block, count)), after);
    return sweep;
}
