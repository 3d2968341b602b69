/* The ends of a row that blocks leave over: what comes before the first aligned vector, the ragged end and the borders.
 */
#include "aecute/ir/walk.h"
#include "aecute/model/array.h"
#include "backends/common/vector_row.h"
#include "backends/common/vector_tidy.h"

/* A shorter row is not worth a masked vector, or scalars, ahead of its blocks. */
enum { MIN_BLOCKS_AFTER_HEAD = 8, MIN_BLOCKS_AFTER_SCALARS = 128 };
/* By the end of so many, the first store is in the cache. */
enum { FEWEST_OUTLASTING_VECTORS = 8 };
/* For each store. A larger one does not wait for memory. */
enum { LARGEST_ALIGNED_BODY = 40 };
/* Fewer iterations of a body that has no loop take less time as scalars than setting up a mask does. */
enum { MIN_MASKED_ITERATIONS = 4 };
/* What a load that waits for a masked store costs each lane. */
enum { STALL_COST = 24 };

Expr *alignment_overlap(const Row *row, Expr *store, int fewest_blocks, Stmt *into)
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
                                number(blocking, (int64_t)fewest_blocks * blocking->vectors * lanes));
    Stmt *search = fewest_blocks
                       ? stmt_append(into, with_comment(stmt_if(is_long, NULL, NULL), "Later blocks are aligned"))->body
                       : into;
    const Expr *step = access_step(store, members->position);
    if (step && members->count == 1 && expr_is_integer(step, blocking->costs.unit->bytes / lanes)) {
        stmt_append(search, stmt_assign(overlap, expr_binary(OP_DIVIDE, excess, (Expr *)step)));
        return overlap;
    }
    /* No fewer iterations than this can cover the excess, and mostly they do. */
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

/* Whether one masked vector takes less time than a quarter as many scalar iterations. */
static bool masks_are_cheap(const Blocking *blocking, Stmt *masked)
{
    const Costs *costs = &blocking->costs;
    return costs->unit->isa != ISA_PORTABLE && 4 * blocking->single.members.count * code_cost(costs, masked) <=
                                                   costs->lanes * code_cost(costs, blocking->loop->body);
}

/* One vector at `at`, in the lanes that stand in this relation to iteration `bound`. NULL if masks are too dear. */
static Stmt *masked_vector(const Blocking *blocking, Expr *at, Op relation, Expr *bound)
{
    const Members *members = &blocking->single.members;
    const Type *word = type_integer(blocking->ir, word_bytes(blocking->widest), true);
    Variable *active = variable_new(type_vector(type_bool(blocking->ir)), "active");
    Stmt *code = vector_body(blocking, &blocking->single, expr_variable(active)), *block = stmt_block(blocking->ir);
    share_loads(blocking->ir, code);
    if (!masks_are_cheap(blocking, code) || !fits_lanes(blocking, code))
        return NULL;

    Stmt *lanes = enter_lanes(blocking, &blocking->single, at, block);
    Expr *distance =
        expr_subtract(expr_multiply(number(blocking, members->count), bound), expr_variable(members->position));
    Expr *all = number(blocking, blocking->costs.lanes),
         *before = stmt_let(lanes, "left", expr_binary(OP_MIN, distance, all));
    if (members->count > 1) {
        Expr *any = relation == OP_LESS ? expr_binary(OP_GREATER, before, number(blocking, 0))
                                        : expr_binary(OP_LESS, before, all);
        lanes = stmt_append(lanes, stmt_if(any, NULL, NULL))->body;
    }
    stmt_append(lanes, stmt_declare(active, expr_binary(relation, vector_offsets(word, 0),
                                                        vector_splat(expr_convert(word, before)))));
    stmt_extend(lanes, code);
    return block;
}

/* How they round would come to depend on addresses. */
static bool has_real_partials(const Reductions *reductions)
{
    FOR_EACH (Variable, partial, reductions->partials)
        if (!type_is_integral(partial->type))
            return true;
    return false;
}

/* The whole vector that every block stores, or else one that it loads; NULL if aligning that would gain little. */
static Expr *access_to_align(const Blocking *blocking, const Stmt *code)
{
    if (blocking->costs.lanes == 1 || blocking->alternates || blocking->is_short || is_repeatable(blocking) ||
        stmt_has_loop(code) || (blocking->reductions && has_real_partials(blocking->reductions)))
        return NULL;
    GHashTable *changed = stmt_changed(blocking->ir, code);
    Expr *access = NULL;
    int stores = 0;
    FOR_EACH (Stmt, stmt, code->statements) {
        stores += vector_stored(stmt) != NULL;
        if (stmt->body || !stmt->value)
            continue;
        FOR_EACH_PART (part, stmt->value)
            if ((vector_op(part) == VECTOR_STORE || (vector_op(part) == VECTOR_LOAD && !access)) &&
                moves_whole_vectors(blocking, part) && !expr_uses_any(part->operands[1], changed))
                access = part->operands[1];
    }
    return code_size(&blocking->costs, code) <= LARGEST_ALIGNED_BODY * MAX(stores, 1) ? access : NULL;
}

void append_head(const Row *row, const Stmt *code, Stmt *into)
{
    const Blocking *blocking = row->blocking;
    Expr *access = access_to_align(blocking, code);
    if (!access)
        return;
    Stmt *head = stmt_block(blocking->ir);
    Variable *start = variable_new(row->first->type, "start");
    Expr *at = expr_variable(start), *aligned = expr_plus(at, blocking->costs.lanes);
    Stmt *code_before = masked_vector(blocking, at, OP_GREATER_EQUAL, row->first);
    Expr *overlap =
        alignment_overlap(row, access, code_before ? MIN_BLOCKS_AFTER_HEAD : MIN_BLOCKS_AFTER_SCALARS, head);
    if (!code_before)
        code_before =
            stmt_copy(blocking->ir, stmt_for(blocking->loop->variable, row->first, aligned, blocking->loop->body));
    Stmt *misaligned =
        stmt_append(head, stmt_if(expr_binary(OP_GREATER, overlap, number(blocking, 0)), NULL, NULL))->body;
    stmt_append(misaligned, stmt_declare(start, expr_subtract(row->first, overlap)));
    stmt_append(misaligned, code_before);
    stmt_append(misaligned, stmt_assign(row->done, aligned));
    stmt_append(into, head);
}

/* Leaves over fewer than `fewest` iterations. Returns false if the rest of the interior is better left to other code.
 */
static bool append_masked_vectors(const Row *row, Expr *at, int fewest, Stmt *into)
{
    Stmt *vector = masked_vector(row->blocking, at, OP_LESS, row->end);
    if (!vector)
        return false;
    stmt_append(vector, stmt_assign(at, expr_binary(OP_MIN, expr_plus(at, row->blocking->costs.lanes), row->end)));
    stmt_append(into, with_comment(stmt_while(expr_binary(OP_LESS, expr_plus(at, fewest - 1), row->end), vector),
                                   "Single vectors; a mask covers the ragged end"));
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

bool has_borders(const Blocking *blocking)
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
    return blocking->alternates && blocking->widest >= 4 &&
           code_cost(&blocking->costs, blocking->loop->body) <= STALL_COST;
}

/* Whether it loads what it stored in the last turn of the loop around it. */
static bool follows_own_stores(const Blocking *blocking)
{
    if (!blocking->outer || blocking->outer->parallel || blocking->is_short || stmt_has_loop(blocking->loop->body))
        return false;
    FOR_EACH_STMT (stmt, blocking->loop->body)
        if (vector_stored(stmt) && stmt->target->layout->array && stmt->target->layout->array->read)
            return true;
    return false;
}

/* A load takes its elements from a recent store only if that has no mask, and holds them all. So a short row that
 * follows its own stores keeps to whole vectors from its start, and scalars. */
static Expr *may_mask_and_align(const Row *row)
{
    const Blocking *blocking = row->blocking;
    if (!follows_own_stores(blocking))
        return expr_bool(blocking->ir, true);
    return expr_binary(OP_GREATER_EQUAL, expr_subtract(row->end, row->first),
                       number(blocking, (int64_t)FEWEST_OUTLASTING_VECTORS * blocking->costs.lanes));
}

void append_rest_of_row(const Row *row, Stmt *into)
{
    const Blocking *blocking = row->blocking;
    Expr *at = stmt_let(into, "at", row->done);
    if (single_vectors_stall(blocking)) {
        append_scalars(row, at, into);
        return;
    }
    int fewest = blocking->is_short || stmt_has_loop(blocking->loop->body) ? 1 : MIN_MASKED_ITERATIONS;
    Expr *is_long = may_mask_and_align(row);
    bool is_always_long = expr_is_integer(is_long, true);
    Stmt *branch = stmt_if(is_long, NULL, NULL);
    bool masked = blocking->costs.lanes > 1 && append_masked_vectors(row, at, fewest, branch->body);
    if (masked && is_always_long)
        stmt_extend(into, branch->body);
    else if (masked)
        stmt_append(into, branch);
    bool leaves_vectors = blocking->rows * blocking->vectors > 1 || blocking->repeats || blocking->holds_ends;
    if (!(masked && is_always_long) && blocking->costs.lanes > 1 && leaves_vectors &&
        blocking->costs.unit->isa != ISA_PORTABLE)
        append_whole_vectors(row, at, into);
    if (!masked || fewest > 1 || has_borders(blocking))
        append_scalars(row, at, into);
}

bool can_hold_ends(const Blocking *blocking, const Stmt *code)
{
    if (blocking->reductions || blocking->block.members.count > 1 || !access_to_align(blocking, code) ||
        code_size(&blocking->costs, code) > LARGEST_ALIGNED_BODY)
        return false;
    if (moves_by_lane(blocking->costs.unit, code))
        return false;
    g_autoptr(GPtrArray) stored = g_ptr_array_new();
    FOR_EACH (Stmt, stmt, code->statements) {
        bool stores = vector_stored(stmt);
        if (stores ? vector_op(stmt->value) != VECTOR_STORE || !vector_is_all(stmt->value->operands[0]) ||
                         movement_of(blocking->costs.unit, stmt->value) != MOVE_CONTIGUOUS
                   : stmt->body || (stored->len && stmt->kind != STMT_DECLARE))
            return false;
        Expr *value = stores ? stmt->value->operands[2] : stmt->value;
        FOR_EACH (Expr, earlier, stored)
            if (value && reads_what_is_stored(value, earlier))
                return false;
        if (stores)
            g_ptr_array_add(stored, vector_stored(stmt));
    }
    return stored->len;
}

/* Appends the vector at `at` to `into`, but its stores to `later`. */
static void append_held(const Blocking *blocking, const Stmt *code, Expr *at, Stmt *into, Stmt *later)
{
    Stmt *copy = stmt_copy(blocking->ir, code);
    stmt_replace(copy, blocking->block.members.position, at);
    FOR_EACH (Stmt, stmt, copy->statements)
        stmt_append(vector_stored(stmt) ? later : into, vector_stored(stmt) ? store_of_named_value(stmt, into) : stmt);
}

Stmt *between_held_ends(const Row *row, Stmt *code, Expr **requirement)
{
    const Blocking *blocking = row->blocking;
    int lanes = blocking->costs.lanes;
    Stmt *into = stmt_block(blocking->ir), *later = stmt_block(blocking->ir);
    *requirement =
        expr_and(expr_binary(OP_LESS_EQUAL, row->first, expr_plus(row->end, -lanes)), may_mask_and_align(row));
    name_common_loads(blocking, code, into);
    share_loads(blocking->ir, code);
    Expr *last = stmt_let(into, "last", expr_plus(row->end, -lanes));
    append_held(blocking, code, row->first, into, later);
    append_held(blocking, code, last, into, later);
    Expr *overlap = alignment_overlap(row, access_to_align(blocking, code), 0, into);
    Stmt *loop =
        stmt_for(blocking->block.members.position, expr_subtract(expr_plus(row->first, lanes), overlap), last, code);
    loop->step = number(blocking, lanes);
    loop->canonical = false;
    stmt_append(into,
                with_comment(loop, "Aligned vectors; the two that overlap them at the ends are stored afterwards"));
    stmt_extend(into, later);
    stmt_append(into, stmt_assign(row->done, row->end));
    return into;
}
