/* Builds the loops that run a parallel loop in blocks. In outline:
 *
 *     for each group of rows {
 *         for each block in the interior of those rows: several vectors of each row, jammed
 *         for each row { single vectors for the rest of its interior; scalar iterations for the rest of the row }
 *     } */
#include "backends/common/vector_row.h"

#include "aecute/ir/walk.h"
#include "aecute/model/array.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/vector_widen.h"

/* Aligning a row's stores may take an extra block. The less a block does besides storing, the sooner that is repaid. */
enum { ALIGNED_BLOCKS_IF_LIGHT = 4, ALIGNED_BLOCKS_IF_HEAVY = 12 };
/* A row's ends mix ordinary stores with those that bypass the cache, at a cost that only a long row repays. */
enum { MIN_STREAMED_BYTES = 7 << 10 };
/* Few enough for their lines to stay in the nearest cache. */
enum { ALTERNATING_BLOCKS = 64 };

Stmt *enter_lanes(const Blocking *blocking, const LaneBody *body, Expr *at, Stmt *into)
{
    const Members *members = &body->members;
    if (members->count == 1) {
        stmt_append(into, stmt_declare(members->position, at));
        return into;
    }
    Variable *phase = body->phase;
    into = stmt_append(into, stmt_for(phase, number(blocking, 0), number(blocking, members->count), NULL))->body;
    Expr *skipped = expr_multiply(expr_variable(phase), number(blocking, blocking->costs.lanes));
    stmt_append(
        into, stmt_declare(members->position, expr_add(expr_multiply(number(blocking, members->count), at), skipped)));
    if (!body->member_lanes)
        return into;
    const Type *word = members->member->type;
    Expr *positions = expr_add(vector_splat(expr_convert(word, skipped)), vector_offsets(word, 0));
    stmt_append(into, stmt_declare(body->member_lanes, expr_binary(OP_REMAINDER, positions,
                                                                   vector_splat(expr_integer(word, members->count)))));
    return into;
}

bool moves_whole_vectors(const Blocking *blocking, const Expr *operation)
{
    return vector_is_all(operation->operands[0]) && movement_of(blocking->costs.unit, operation) == MOVE_CONTIGUOUS &&
           operation->operands[1]->type->bytes == blocking->widest && blocking->costs.unit->isa != ISA_PORTABLE;
}

static Expr *streams(const Row *row)
{
    const Blocking *blocking = row->blocking;
    Expr *fewest = number(blocking, MIN_STREAMED_BYTES / (blocking->widest * blocking->block.members.count));
    return expr_and(blocking->streaming, expr_binary(OP_GREATER_EQUAL, expr_subtract(row->end, row->first), fewest));
}

/* Returns the first store that aligning would help, or NULL. */
static Expr *stream_results(const Row *row, Stmt *code)
{
    const Blocking *blocking = row->blocking;
    Expr *first = NULL;
    GHashTable *changed = stmt_changed(blocking->ir, code);
    FOR_EACH (Stmt, stmt, code->statements) {
        Expr *access = vector_stored(stmt), *store = stmt->value;
        if (!access || vector_op(store) != VECTOR_STORE || !moves_whole_vectors(blocking, store) ||
            expr_uses_any(access, changed))
            continue;
        first = first ? first : access;
        Expr **operands = store->operands;
        if (access->layout->array && !access->layout->array->read && !access->layout->array->local)
            stmt->value = vector_call(VECTOR_STREAM, store->type, 5,
                                      (Expr *[]){operands[0], access, operands[2], operands[3], streams(row)});
    }
    return first;
}

void keep_shared_loads(Stmt *code)
{
    FOR_EACH_STMT (block, code) {
        guint at = 0;
        if (block->kind == STMT_BLOCK)
            FOR_EACH (Stmt, stmt, block->statements) {
                at++;
                if (stmt->kind != STMT_DECLARE || !stmt->value || vector_op(stmt->value) != VECTOR_LOAD ||
                    stmt_reads(block, stmt->variable) < 2)
                    continue;
                Expr *loaded = expr_variable(stmt->variable);
                g_ptr_array_insert(block->statements, (int)at++,
                                   stmt_evaluate(vector_call(VECTOR_KEEP, type_void(loaded->type->ir), 1, &loaded)));
            }
    }
}

static Stmt *jammed_body(const Blocking *blocking, Stmt *code, Expr **requirement)
{
    Ir *ir = blocking->ir;
    const Members *members = &blocking->block.members;
    bool delays = blocking->shifts && blocking->loop->parallel && ends_in_sole_update(ir, code);
    code = with_prefetches(blocking, code);
    Jam columns = {members->position, blocking->vectors, (int64_t)blocking->costs.lanes * members->count,
                   blocking->reductions ? blocking->shares : NULL, false};
    code = jam(ir, code, &columns, requirement);
    if (blocking->rows > 1)
        code = jam(ir, code, &(Jam){blocking->row_loop->variable, blocking->rows, 1, NULL, true}, requirement);
    if (delays)
        delay_stores(ir, code);
    share_loads(ir, code);
    if (blocking->shifts)
        shift_loads(ir, blocking->costs.unit, blocking->costs.lanes, code);
    if (blocking->rows > 1)
        keep_shared_loads(code);
    return code;
}

/* The even blocks of a run, then the odd ones. */
static void append_alternating_blocks(const Row *row, Stmt *code, Stmt *into)
{
    const Blocking *blocking = row->blocking;
    int lanes = blocking->costs.lanes;
    Expr *fitting = expr_binary(OP_DIVIDE, expr_subtract(row->end, row->done), number(blocking, lanes));
    Expr *count = stmt_let(into, "count", expr_binary(OP_MIN, fitting, number(blocking, ALTERNATING_BLOCKS)));
    Expr *odd_count = stmt_let(into, "odd_count", expr_binary(OP_BIT_OR, expr_plus(count, -1), number(blocking, 1)));
    Variable *turn = variable_new(count->type, "turn");
    Stmt *body = stmt_append(into, with_comment(stmt_for(turn, number(blocking, 0), count, NULL),
                                                "Every other vector first, so that no load waits for a store"))
                     ->body;
    Expr *twice = expr_multiply(number(blocking, 2), expr_variable(turn));
    Expr *block = expr_select(expr_binary(OP_LESS, twice, count), twice, expr_subtract(twice, odd_count));
    stmt_extend(enter_lanes(blocking, &blocking->block,
                            expr_add(row->done, expr_multiply(block, number(blocking, lanes))), body),
                code);
    stmt_append(into, stmt_assign(row->done, expr_add(row->done, expr_multiply(count, number(blocking, lanes)))));
}

/* Runs `blocks` for the first block, the aligned ones and the last in turn. Addresses that advance evenly are known
 * sooner than those that are clamped at every block. */
static Stmt *with_overlaps(const Row *row, Stmt *blocks, Expr *last, Expr *overlap, Stmt *into)
{
    Expr *zero = number(row->blocking, 0);
    Expr *until = stmt_let(into, "until", expr_select(expr_binary(OP_GREATER, overlap, zero), row->first, last));
    blocks->value = expr_binary(OP_LESS_EQUAL, row->done, until);
    Stmt *runs = stmt_while(expr_binary(OP_LESS, row->done, row->end), NULL);
    stmt_append(runs->body, stmt_assign(row->done, expr_binary(OP_MIN, row->done, last)));
    stmt_append(runs->body, blocks);
    stmt_append(runs->body, stmt_assign(row->done, expr_subtract(row->done, overlap)));
    stmt_append(runs->body, stmt_assign(overlap, zero));
    stmt_append(runs->body, stmt_assign(until, last));
    return runs;
}

/* Adds to `*requirement` what must hold for them to run. */
static Stmt *blocks_along(const Row *row, Stmt *code, Expr **requirement)
{
    const Blocking *blocking = row->blocking;
    int64_t width = (int64_t)blocking->costs.lanes * blocking->vectors;
    bool overlaps = blocking->costs.lanes > 1 && !blocking->alternates && is_repeatable(blocking);
    Stmt *into = stmt_block(blocking->ir);
    Expr *last = expr_plus(row->end, -width);
    *requirement = expr_and(*requirement, expr_binary(OP_LESS_EQUAL, row->first, last));
    int size = code_size(&blocking->costs, code),
        fewest = CLAMP(size, ALIGNED_BLOCKS_IF_LIGHT, ALIGNED_BLOCKS_IF_HEAVY);
    Expr *overlap = overlaps ? alignment_overlap(row, stream_results(row, code), fewest, into) : NULL;

    Stmt *jammed = jammed_body(blocking, code, requirement);
    name_common_loads(blocking, jammed, into);
    if (blocking->rows == 1)
        append_head(row, code, into);

    Stmt *loop = stmt_while(expr_binary(OP_LESS_EQUAL, row->done, last), NULL);
    if (blocking->alternates) {
        append_alternating_blocks(row, jammed, loop->body);
    } else {
        stmt_extend(enter_lanes(blocking, &blocking->block, row->done, loop->body), jammed);
        stmt_append(loop->body, stmt_assign(row->done, expr_plus(row->done, width)));
    }
    if (overlaps)
        loop = with_overlaps(row, loop, last, overlap, into);
    const char *comment = blocking->costs.lanes == 1
                              ? ir_format(blocking->ir, "%d iterations at a time", blocking->vectors)
                              : ir_format(blocking->ir, "Blocks of %d by %d vectors%s", blocking->rows,
                                          blocking->vectors, overlaps ? "; the last overlaps the one before" : "");
    stmt_append(into, with_comment(loop, comment));
    return into;
}

/* An even number of members needs no table: one load broadcasts them. */
static void append_tables(const Row *row, Stmt *code, Expr *has_rows, Stmt *into)
{
    const Blocking *blocking = row->blocking;
    Stmt *fill = stmt_block(blocking->ir);
    if (blocking->block.members.count == 3)
        tabulate_picks(blocking, code, into, fill);
    if (stmt_is_empty(fill))
        return;
    Expr *has_columns =
        expr_binary(OP_LESS_EQUAL, expr_plus(row->first, (int64_t)blocking->costs.lanes * blocking->vectors), row->end);
    Stmt *branch =
        stmt_append(into, with_comment(stmt_if(expr_and(has_rows, has_columns), NULL, NULL),
                                       "Spread the members of each coefficient over the lanes, once for all blocks"));
    stmt_extend(enter_lanes(blocking, &blocking->block, row->first, branch->body), fill);
    drop_dead_code(blocking->ir, branch->body, NULL);
}

static void append_row_groups(Row *row, Stmt *into)
{
    const Blocking *blocking = row->blocking;
    const InteriorRange *rows = &blocking->interior.rows;
    const Stmt *row_loop = blocking->row_loop;
    Expr *rows_first = stmt_let(into, "first_row", rows->first);
    Expr *last_top = stmt_let(into, "last_top", expr_plus(rows->end, -blocking->rows));
    Stmt *code = vector_body(blocking, &blocking->block, NULL);
    append_tables(row, code, expr_binary(OP_LESS_EQUAL, rows_first, last_top), into);
    Expr *top = stmt_let(into, "top", row_loop->value);
    Stmt *group = stmt_append(into, stmt_while(expr_binary(OP_LESS, top, row_loop->limit), NULL))->body;
    Expr *bottom = stmt_let(group, "bottom", expr_plus(top, 1));
    row->done = stmt_let(group, "done", row->first);

    Expr *start = is_repeatable(blocking) ? expr_binary(OP_MIN, top, last_top) : top;
    Expr *fits = expr_and(expr_binary(OP_GREATER_EQUAL, start, rows_first),
                          expr_binary(OP_LESS, top, expr_plus(last_top, is_repeatable(blocking) ? blocking->rows : 1)));
    Stmt *blocks = blocks_along(row, code, &fits);
    g_ptr_array_insert(blocks->statements, 0, stmt_declare(row_loop->variable, start));
    stmt_append(blocks, stmt_assign(bottom, expr_plus(expr_variable(row_loop->variable), blocking->rows)));
    stmt_append(group, stmt_if(fits, blocks, NULL));
    append_rest_of_row(row, stmt_append(group, stmt_for(row_loop->variable, top, bottom, NULL))->body);
    stmt_append(group, stmt_assign(top, bottom));
}

/* The vector at the end comes first: what follows a short row often waits for its ends, and a load that spans two
 * recent stores waits for both to reach the cache. */
static Stmt *overlapping_vectors(const Row *row, Stmt *code, Expr **requirement)
{
    const Blocking *blocking = row->blocking;
    Expr *last = expr_plus(row->end, -blocking->costs.lanes);
    *requirement = expr_and(expr_binary(OP_LESS_EQUAL, row->first, last), blocking->repeats);
    Stmt *into = stmt_block(blocking->ir);
    Expr *at = stmt_let(into, "at", last);
    Stmt *loop = stmt_append(into, with_comment(stmt_while(expr_bool(blocking->ir, true), NULL),
                                                "Single vectors; the last comes first, and overlaps the one before"));
    share_loads(blocking->ir, code);
    stmt_extend(enter_lanes(blocking, &blocking->single, at, loop->body), code);
    prefetch_later_rows(blocking, code, loop->body);
    stmt_append(loop->body, stmt_assign(at, row->done));
    stmt_append(loop->body, stmt_assign(row->done, expr_plus(row->done, blocking->costs.lanes)));
    loop->stop = expr_binary(OP_GREATER_EQUAL, at, last);
    stmt_append(into, stmt_assign(row->done, row->end));
    return into;
}

Stmt *blocked_loops(const Blocking *blocking)
{
    const Interior *interior = &blocking->interior;
    Stmt *into = stmt_block(blocking->ir);
    if (blocking->single.arrays)
        stmt_extend(into, blocking->single.arrays);
    Row row = {.blocking = blocking, .first = stmt_let(into, "first", interior->columns.first)};
    Expr *end = has_borders(blocking) ? expr_binary(OP_MAX, interior->columns.end, row.first) : interior->columns.end;
    row.end = stmt_let(into, "end", expr_select(interior->holds, end, row.first));
    if (blocking->rows > 1) {
        append_row_groups(&row, into);
        return into;
    }
    row.done = stmt_let(into, "done", row.first);
    Expr *fits = expr_bool(blocking->ir, true);
    Stmt *code = vector_body(blocking, &blocking->block, NULL);
    Stmt *blocks = (blocking->repeats      ? overlapping_vectors
                    : blocking->holds_ends ? between_held_ends
                                           : blocks_along)(&row, code, &fits);
    stmt_append(into, stmt_if(fits, blocks, NULL));
    append_rest_of_row(&row, into);
    return into;
}
