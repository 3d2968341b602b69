/* Builds the loops that run a parallel loop in blocks. In outline:
 *
 *     for each group of rows {
 *         for each block in the interior of those rows: several vectors of each row, jammed
 *         for each row { single vectors for the rest of its interior; scalar iterations for the rest of the row }
 *     } */
#include "backends/common/vector_block.h"

#include "aecute/ir/walk.h"
#include "aecute/model/array.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/vector_widen.h"

/* A row of fewer blocks than this is not worth the extra one that aligning its stores may take. */
enum { MIN_ALIGNED_BLOCKS = 12 };
/* Far enough along a row to cover the latency of main memory. */
enum { PREFETCH_BYTES = 1280 };
/* Fewer iterations of a body that has no loop take less time as scalars than setting up a mask does. */
enum { MIN_MASKED_ITERATIONS = 4 };
/* What a load that waits for a masked store costs each lane. */
enum { STALL_COST = 24 };

/* The variables that track the progress along a row. */
typedef struct {
    const Blocking *blocking;
    Expr *first, *end; /* of the interior; `first` is not the greater */
    Expr *done;        /* the interior is finished up to here */
} Row;

static Expr *number(const Blocking *blocking, int64_t value)
{
    return expr_index(blocking->ir, value);
}

static Stmt *with_comment(Stmt *stmt, const char *comment)
{
    stmt->reason = comment;
    return stmt;
}

static void append_effect(Stmt *block, VectorOp op, int count, Expr *const *operands)
{
    stmt_append(block, stmt_evaluate(vector_call(op, type_void(operands[0]->type->ir), count, operands)));
}

/* Declares where the body's first lane is, when that is at iteration `at`. Returns the block for the body. With several
 * members it runs once for each vector of an iteration's worth, so that jammed vectors have the same members. */
static Stmt *enter_lanes(const Blocking *blocking, const LaneBody *body, Expr *at, Stmt *into)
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

static bool moves_whole_vectors(const Blocking *blocking, const Expr *operation)
{
    return vector_is_all(operation->operands[0]) && movement_of(blocking->costs.unit, operation) == MOVE_CONTIGUOUS &&
           operation->operands[1]->type->bytes == blocking->widest && blocking->costs.unit->isa != ISA_PORTABLE;
}

/* The access at the turn of the inner loops that lies furthest along the rows; NULL if that cannot be said up front. */
static Expr *leading_access(const Blocking *blocking, const Stmt *code, Expr *access)
{
    Expr *row_step = access_step(access, blocking->row_loop->variable);
    if (!row_step || expr_is_integer(row_step, 0))
        return NULL;
    FOR_EACH_STMT (loop, code)
        if (loop->canonical && expr_uses(access, loop->variable)) {
            Expr *step = access_step(access, loop->variable);
            access = expr_replace(access, loop->variable,
                                  step && expr_equal(step, row_step) ? expr_plus(loop->limit, -1) : loop->value);
        }
    for (int i = 0; i < access->count; i++)
        if (expr_may_trap(access->operands[i]))
            return NULL;
    return expr_uses_any(access, stmt_changed(blocking->ir, code)) ? NULL : access;
}

/* The same columns in the next group of rows. Blocks of members visit their lines out of order, and do better by
 * looking along the row. */
static Expr *needed_later(const Blocking *blocking, Expr *access)
{
    const Members *members = &blocking->block.members;
    Variable *counter = members->count > 1 ? members->position : blocking->row_loop->variable;
    int ahead = members->count > 1 ? PREFETCH_BYTES / access->type->bytes : blocking->rows;
    return expr_replace(access, counter, expr_plus(expr_variable(counter), ahead));
}

/* Rows that advance together are more streams than the hardware follows. */
static Stmt *with_prefetches(const Blocking *blocking, Stmt *code)
{
    Stmt *block = stmt_block(blocking->ir);
    GPtrArray *arrays = ir_list(blocking->ir);
    FOR_EACH_EXPR (load, code) {
        if (vector_op(load) != VECTOR_LOAD || !moves_whole_vectors(blocking, load) ||
            list_has(arrays, load->operands[1]->layout->array))
            continue;
        Expr *access = leading_access(blocking, code, load->operands[1]);
        if (access && access->layout->array) {
            g_ptr_array_add(arrays, (void *)access->layout->array);
            const Members *members = &blocking->block.members;
            /* A vector of elements is as many vectors of memory as they have members. */
            for (int member = 0; member < members->count; member++) {
                Expr *next = expr_plus(expr_variable(members->position), (int64_t)member * blocking->costs.lanes);
                Expr *line = expr_replace(needed_later(blocking, access), members->position, next);
                append_effect(block, VECTOR_PREFETCH, 1, &line);
            }
        }
    }
    stmt_extend(block, code);
    return block;
}

/* Returns the first store that aligning would help, or NULL. */
static Expr *stream_results(const Blocking *blocking, Stmt *code)
{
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
                                      (Expr *[]){operands[0], access, operands[2], operands[3], blocking->streaming});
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
    bool delays = updates_in_gaps(blocking->costs.unit, code);
    if (blocking->rows > 1)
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

/* Declares by how many iterations the second block must overlap the first for `store` to be aligned from then on. */
static Expr *alignment_overlap(const Row *row, Expr *store, Stmt *into)
{
    const Blocking *blocking = row->blocking;
    const Members *members = &blocking->block.members;
    int lanes = blocking->costs.lanes;
    Expr *overlap = stmt_let(into, "overlap", number(blocking, 0));
    if (!store)
        return overlap;
    Expr *at = expr_multiply(number(blocking, members->count), expr_subtract(row->first, overlap));
    Place place = place_of(expr_replace(store, members->position, at));
    Expr *excess =
        expr_binary(OP_BIT_AND, expr_as_index(expr_address(&place)), number(blocking, blocking->costs.unit->bytes - 1));
    Expr *is_long = expr_binary(OP_GREATER_EQUAL, expr_subtract(row->end, row->first),
                                number(blocking, (int64_t)MIN_ALIGNED_BLOCKS * blocking->vectors * lanes));
    Stmt *search = stmt_append(into, with_comment(stmt_if(is_long, NULL, NULL),
                                                  "Blocks after the first store to aligned addresses"))
                       ->body;
    /* No fewer iterations than this can cover the excess, and mostly they do. */
    const Expr *step = access_step(store, members->position);
    if (step && step->kind == EXPR_INTEGER && step->integer > 0) {
        Expr *fewest = expr_binary(OP_DIVIDE, excess, number(blocking, step->integer * members->count));
        stmt_append(search, stmt_assign(overlap, expr_binary(OP_MIN, fewest, number(blocking, lanes))));
    }
    Expr *goes_on = expr_and(expr_binary(OP_LESS, overlap, number(blocking, lanes)),
                             expr_binary(OP_NOT_EQUAL, excess, number(blocking, 0)));
    stmt_append(search, stmt_while(goes_on, stmt_assign(overlap, expr_plus(overlap, 1))));
    stmt_append(search, stmt_assign(overlap, expr_binary(OP_REMAINDER, overlap, number(blocking, lanes))));
    return overlap;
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
    bool overlaps = blocking->costs.lanes > 1 && is_repeatable(blocking);
    Stmt *into = stmt_block(blocking->ir);
    Expr *last = expr_plus(row->end, -width);
    *requirement = expr_and(*requirement, expr_binary(OP_LESS_EQUAL, row->first, last));
    Expr *overlap = overlaps ? alignment_overlap(row, stream_results(blocking, code), into) : NULL;

    code = jammed_body(blocking, code, requirement);
    name_row_pointers(blocking, code, into);

    Stmt *loop = stmt_while(expr_binary(OP_LESS_EQUAL, row->done, last), NULL);
    stmt_extend(enter_lanes(blocking, &blocking->block, row->done, loop->body), code);
    stmt_append(loop->body, stmt_assign(row->done, expr_plus(row->done, width)));
    if (overlaps)
        loop = with_overlaps(row, loop, last, overlap, into);
    const char *comment = blocking->costs.lanes == 1
                              ? ir_format(blocking->ir, "%d iterations at a time", blocking->vectors)
                              : ir_format(blocking->ir, "Blocks of %d by %d vectors%s", blocking->rows,
                                          blocking->vectors, overlaps ? "; the last overlaps the one before" : "");
    stmt_append(into, with_comment(loop, comment));
    return into;
}

/* Whether one masked vector takes less time than a quarter as many scalar iterations. */
static bool masks_are_cheap(const Blocking *blocking, Stmt *masked)
{
    const Costs *costs = &blocking->costs;
    return costs->unit->isa != ISA_PORTABLE && 4 * blocking->single.members.count * code_cost(costs, masked) <=
                                                   costs->lanes * code_cost(costs, blocking->loop->body);
}

/* Leaves over fewer than `fewest` iterations. Returns false if the rest of the interior is better left to other code.
 */
static bool append_masked_vectors(const Row *row, Expr *at, int fewest, Stmt *into)
{
    const Blocking *blocking = row->blocking;
    const Members *members = &blocking->single.members;
    const Type *word = type_integer(blocking->ir, word_bytes(blocking->widest), true);
    Variable *active = variable_new(type_vector(type_bool(blocking->ir)), "active");
    Stmt *code = vector_body(blocking, &blocking->single, expr_variable(active));
    share_loads(blocking->ir, code);
    if (!masks_are_cheap(blocking, code) || !fits_lanes(blocking, code))
        return false;

    Stmt *loop =
        stmt_append(into, with_comment(stmt_while(expr_binary(OP_LESS, expr_plus(at, fewest - 1), row->end), NULL),
                                       "Single vectors; a mask covers the ragged end"));
    Stmt *lanes = enter_lanes(blocking, &blocking->single, at, loop->body);
    Expr *end = expr_multiply(number(blocking, members->count), row->end);
    Expr *left = stmt_let(lanes, "left",
                          expr_binary(OP_MIN, expr_subtract(end, expr_variable(members->position)),
                                      number(blocking, blocking->costs.lanes)));
    if (members->count > 1)
        lanes = stmt_append(lanes, stmt_if(expr_binary(OP_GREATER, left, number(blocking, 0)), NULL, NULL))->body;
    stmt_append(lanes, stmt_declare(active, expr_binary(OP_LESS, vector_offsets(word, 0),
                                                        vector_splat(expr_convert(word, left)))));
    stmt_extend(lanes, code);
    stmt_append(loop->body, stmt_assign(at, expr_binary(OP_MIN, expr_plus(at, blocking->costs.lanes), row->end)));
    return true;
}

static void append_whole_vectors(const Row *row, Expr *at, Stmt *into)
{
    const Blocking *blocking = row->blocking;
    Expr *next = expr_plus(at, blocking->costs.lanes);
    Stmt *loop =
        stmt_append(into, with_comment(stmt_while(expr_binary(OP_LESS_EQUAL, next, row->end), NULL), "Single vectors"));
    Stmt *code = vector_body(blocking, &blocking->single, NULL);
    share_loads(blocking->ir, code);
    stmt_extend(enter_lanes(blocking, &blocking->single, at, loop->body), code);
    stmt_append(loop->body, stmt_assign(at, next));
}

static bool has_borders(const Blocking *blocking)
{
    const Interior *interior = &blocking->interior;
    return interior->columns.first != blocking->loop->value || interior->columns.end != blocking->loop->limit ||
           !expr_is_integer(interior->holds, true);
}

/* One loop serves both ends of the row: it skips from the start of the interior to `at`. */
static void append_scalars(const Row *row, Expr *at, Stmt *into)
{
    const Blocking *blocking = row->blocking;
    const Stmt *loop = blocking->loop;
    Stmt *scalars = stmt_for(loop->variable, at, loop->limit, stmt_copy(blocking->ir, loop->body));
    if (has_borders(blocking)) {
        Expr *turn = expr_variable(variable_new(at->type, "turn")), *skipped = expr_subtract(at, row->first);
        Expr *counter = expr_select(expr_binary(OP_LESS, turn, row->first), turn, expr_add(turn, skipped));
        g_ptr_array_insert(scalars->body->statements, 0, stmt_declare(loop->variable, counter));
        scalars = stmt_for(turn->variable, loop->value, expr_subtract(loop->limit, skipped), scalars->body);
    }
    stmt_append(into, with_comment(scalars, has_borders(blocking) ? "The borders, one iteration at a time"
                                                                  : "The rest, one iteration at a time"));
}

/* A single vector that updates every other real number waits for the store of the one before. */
static bool single_vectors_stall(const Blocking *blocking)
{
    const Costs *costs = &blocking->costs;
    if (costs->lanes == 1 || code_cost(costs, blocking->loop->body) > STALL_COST)
        return false;
    Stmt *code = vector_body(blocking, &blocking->single, NULL);
    return updates_in_gaps(costs->unit, code) &&
           vector_stored(code->statements->pdata[code->statements->len - 1])->type->bytes >= 4;
}

static void append_rest_of_row(const Row *row, Stmt *into)
{
    const Blocking *blocking = row->blocking;
    Expr *at = stmt_let(into, "at", row->done);
    if (single_vectors_stall(blocking)) {
        append_scalars(row, at, into);
        return;
    }
    int fewest = blocking->is_short || stmt_has_loop(blocking->loop->body) ? 1 : MIN_MASKED_ITERATIONS;
    bool masked = blocking->costs.lanes > 1 && append_masked_vectors(row, at, fewest, into);
    if (!masked && blocking->costs.lanes > 1 && (blocking->rows * blocking->vectors > 1 || blocking->repeats) &&
        blocking->costs.unit->isa != ISA_PORTABLE)
        append_whole_vectors(row, at, into);
    if (!masked || fewest > 1 || has_borders(blocking))
        append_scalars(row, at, into);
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

/* The same place some turns of the outer loop later, if that walks through the user's array; else NULL. */
static Expr *in_later_row(const Blocking *blocking, Expr *access, GHashTable *changed)
{
    for (int i = 0; i < access->count; i++)
        if (expr_may_trap(access->operands[i]) || expr_uses_any(access->operands[i], changed))
            return NULL;
    Variable *counter = blocking->outer->variable;
    const Expr *step = access_step(access, counter);
    if (!step || step->kind != EXPR_INTEGER || !step->integer || !access->layout->array || access->layout->array->local)
        return NULL;
    return expr_replace(access, counter, expr_plus(expr_variable(counter), PREFETCH_BYTES / ABS(step->integer) + 2));
}

/* Stores reach the cache in order, so one that misses holds up those that the next row is waiting to load. */
static void prefetch_later_rows(const Blocking *blocking, const Stmt *code, Stmt *into)
{
    if (!blocking->outer->canonical || !has_avx2(blocking->costs.unit))
        return;
    GHashTable *changed = stmt_changed(blocking->ir, code);
    FOR_EACH (Stmt, stmt, code->statements) {
        Expr *access = stmt_is_scatter(stmt) ? NULL : vector_stored(stmt);
        Expr *later = access ? in_later_row(blocking, access, changed) : NULL;
        if (later)
            append_effect(into, VECTOR_PREFETCH, 2, (Expr *[]){later, expr_bool(blocking->ir, true)});
    }
}

/* The vector at the end comes first: what follows a short row often waits for its ends, and a load that spans two
 * recent stores waits for both to reach the cache. */
static Stmt *overlapping_vectors(const Row *row, Expr **requirement)
{
    const Blocking *blocking = row->blocking;
    Expr *last = expr_plus(row->end, -blocking->costs.lanes);
    *requirement = expr_and(expr_binary(OP_LESS_EQUAL, row->first, last), blocking->repeats);
    Stmt *into = stmt_block(blocking->ir), *code = vector_body(blocking, &blocking->single, NULL);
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
    Row row = {.blocking = blocking, .first = stmt_let(into, "first", interior->columns.first)};
    Expr *end = has_borders(blocking) ? expr_binary(OP_MAX, interior->columns.end, row.first) : interior->columns.end;
    row.end = stmt_let(into, "end", expr_select(interior->holds, end, row.first));
    if (blocking->rows > 1) {
        append_row_groups(&row, into);
        return into;
    }
    row.done = stmt_let(into, "done", row.first);
    Expr *fits = expr_bool(blocking->ir, true);
    Stmt *blocks = blocking->repeats ? overlapping_vectors(&row, &fits)
                                     : blocks_along(&row, vector_body(blocking, &blocking->block, NULL), &fits);
    stmt_append(into, stmt_if(fits, blocks, NULL));
    append_rest_of_row(&row, into);
    return into;
}
