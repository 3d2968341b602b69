/* Cuts a tile of a batch into groups of like lengths, and chooses for each between 16-bit lanes, wider ones and none.
 */
#include "backends/common/batch.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "backends/common/batch_parts.h"
#include "backends/common/nested_recurrences.h"

/* Iterations that are sorted together, and the classes of length that they are sorted into. */
enum { SORTED = 1024, CLASSES = 64 };
enum { FEWEST_IN_A_GROUP = 4, MOST_BYTES = 1 << 26, MAX_NODES = 1500, SHORT_LOOP = 96 };
/* Lanes must beat scalar code by this much on paper, since they also fill their buffers. */
static const double MARGIN = 1.5, GAIN_OF_DIAGONALS = 4;

/* The sum of the lengths that differ between iterations; NULL if none do. */
static Expr *length_of(const Batch *batch)
{
    Expr *length = NULL;
    FOR_EACH (Spread, spread, batch->spreads)
        if (spread->counts_turns)
            length = length ? expr_add(length, spread->value) : spread->value;
    return length;
}

/* A counting sort by length, so that the lanes of a group end together. Returns the array of positions. */
static Expr *append_sort(const Batch *batch, Stmt *block, Expr *first, Expr *count)
{
    Ir *ir = batch->ir;
    const Variable *lengths = append_buffer(block, "lengths", type_index(ir), SORTED),
                   *order = append_buffer(block, "order", type_index(ir), SORTED),
                   *starts = append_buffer(block, "starts", type_index(ir), CLASSES + 1);
    Expr *zero = expr_index(ir, 0), *one = expr_index(ir, 1), *classes = expr_index(ir, CLASSES);
    Expr *longest = stmt_let(block, "longest", zero), *lane = expr_variable(batch->lane);
    Stmt *measure = stmt_as_block(ir, stmt_assign(buffer_at(lengths, lane), length_of(batch)));
    append_update(measure, OP_MAX, longest, length_of(batch));
    stmt_append(block, for_lanes(batch, &(Group){expr_add(first, lane), count}, count, measure));
    Expr *width = stmt_let(block, "class_width", expr_plus(expr_binary(OP_DIVIDE, longest, classes), 1));

    Expr *at = new_counter(ir, "class");
    stmt_append(append_loop(block, at, zero, expr_plus(classes, 1)), stmt_assign(buffer_at(starts, at), zero));
    Stmt *body = append_loop(block, at = new_counter(ir, "position"), zero, count);
    append_update(body, OP_DIVIDE, buffer_at(lengths, at), width);
    append_update(body, OP_ADD, buffer_at(starts, expr_plus(buffer_at(lengths, at), 1)), one);
    body = append_loop(block, at = new_counter(ir, "class"), zero, classes);
    append_update(body, OP_ADD, buffer_at(starts, expr_plus(at, 1)), buffer_at(starts, at));
    body = append_loop(block, at = new_counter(ir, "position"), zero, count);
    Expr *next = buffer_at(starts, buffer_at(lengths, at));
    stmt_append(body, stmt_assign(buffer_at(order, next), at));
    append_update(body, OP_ADD, next, one);
    return expr_variable((Variable *)order);
}

static void append_spreads(const Batch *batch, const Group *group, Stmt *block)
{
    Stmt *updates = stmt_block(batch->ir);
    FOR_EACH (Spread, spread, batch->spreads) {
        stmt_append(block, stmt_declare(spread->least, expr_index(batch->ir, FAR_INDEX)));
        stmt_append(block, stmt_declare(spread->most, expr_index(batch->ir, -FAR_INDEX)));
        append_update(updates, OP_MIN, expr_variable(spread->least), spread->value);
        append_update(updates, OP_MAX, expr_variable(spread->most), spread->value);
    }
    stmt_append(block, for_lanes(batch, group, group->count, updates));
}

static Stmt *in_memory(const GroupCode *code, Expr *memory)
{
    Expr *bytes;
    Stmt *block = group_memory(code->batch, memory, &bytes);
    stmt_extend(block, code->run);
    return stmt_copy(code->batch->ir, block);
}

typedef struct {
    GroupCode wide, narrow;
    Expr *fits; /* NULL if there is no narrow code */
    MemorySource *source;
    Stmt *alone;        /* runs one iteration by itself */
    bool has_diagonals; /* in lanes of its own */
} Choices;

static void append_group(const Batch *batch, const Group *group, const Choices *choices, Stmt *block)
{
    Ir *ir = batch->ir;
    append_spreads(batch, group, block);
    Expr *bytes;
    group_memory(choices->wide.batch, NULL, &bytes);
    bytes = stmt_let(block, "bytes", bytes);
    Expr *pays = expr_and(expr_binary(OP_GREATER_EQUAL, group->count, expr_index(batch->ir, FEWEST_IN_A_GROUP)),
                          expr_binary(OP_LESS_EQUAL, bytes, expr_index(batch->ir, MOST_BYTES)));
    /* Half a group is worth less than its iterations' own anti-diagonals, unless those are short. */
    Expr *is_short = expr_bool(ir, !choices->has_diagonals);
    FOR_EACH (Spread, spread, batch->spreads)
        if (spread->counts_turns) {
            Expr *most = expr_variable(spread->most);
            is_short = expr_or(is_short, expr_binary(OP_LESS, most, expr_index(batch->ir, SHORT_LOOP)));
            pays = expr_and(pays, expr_binary(OP_LESS_EQUAL, most, expr_index(batch->ir, type_max(batch->turn))));
        }
    pays = expr_and(pays,
                    expr_or(is_short, expr_binary(OP_GREATER, group->count, expr_index(batch->ir, batch->width / 2))));
    Stmt *lanes = stmt_block(ir), *alone = stmt_block(ir);
    Expr *memory = stmt_let(lanes, "memory", choices->source(bytes, &pays));
    Stmt *wide = in_memory(&choices->wide, memory);
    stmt_append(lanes, choices->fits ? stmt_if(choices->fits, in_memory(&choices->narrow, memory), wide) : wide);
    stmt_append(alone, stmt_declare(batch->loop->variable, group->iteration));
    stmt_extend(alone, choices->alone);
    stmt_append(block, stmt_if(pays, lanes,
                               stmt_copy(ir, stmt_for(batch->lane, expr_index(batch->ir, 0), group->count, alone))));
}

/* Returns the body of a loop over pieces of `size` iterations, and sets where one starts and how many it has. */
static Stmt *append_pieces(const Batch *batch, Stmt *block, Expr *total, int size, Expr **first, Expr **count)
{
    Expr *piece = new_counter(batch->ir, "piece");
    Stmt *body = append_loop(block, piece, expr_index(batch->ir, 0),
                             expr_binary(OP_DIVIDE, expr_plus(total, size - 1), expr_index(batch->ir, size)));
    *first = stmt_let(body, "first", expr_multiply(piece, expr_index(batch->ir, size)));
    *count = stmt_let(body, "count", expr_binary(OP_MIN, expr_subtract(total, *first), expr_index(batch->ir, size)));
    return body;
}

/* Sorting changes the order of a share's iterations, so it is left out if there are reductions. Idle lanes repeat the
 * group's last iteration. */
static Stmt *append_groups(const Batch *batch, bool sorts, Stmt *block, Group *group)
{
    Expr *start = batch->loop->value, *total = loop_trips(batch->loop), *order = NULL, *first;
    if (sorts) {
        block = append_pieces(batch, block, total, SORTED, &first, &total);
        start = expr_add(start, first);
        order = append_sort(batch, block, start, total);
    }
    block = append_pieces(batch, block, total, batch->width, &first, &group->count);
    Expr *position = expr_add(first, expr_binary(OP_MIN, expr_variable(batch->lane), expr_plus(group->count, -1)));
    group->iteration = expr_add(start, order ? expr_element(position->type, order, position) : position);
    return block;
}

/* Other batches are for the plain vectoriser, and rows with independent cells have lanes of their own. */
static bool needs_its_own_lanes(const Batch *batch)
{
    int nodes = 0;
    FOR_EACH_EXPR (expr, batch->ragged)
        nodes++;
    bool has_serial_rows = false;
    FOR_EACH_STMT (outer, batch->ragged)
        if (outer->kind == STMT_FOR)
            FOR_EACH_STMT (inner, outer->body)
                has_serial_rows |= inner->kind == STMT_FOR && !stmt_has_loop(inner->body) && !inner->parallel;
    return nodes <= MAX_NODES && has_serial_rows && batch->buffers->len;
}

/* Returns the code for the whole loop, or NULL. */
static Stmt *in_groups(Ir *ir, const Stage *stage, const Stmt *loop, const VectorUnit *unit, Choices *choices,
                       VectorTile *tile)
{
    Batch *batch = batch_of(ir, loop, unit->bytes);
    batch = batch ? batch : batch_of(ir, with_exits_opened(ir, loop), unit->bytes);
    if (!batch || !even_out(batch) || !needs_its_own_lanes(batch))
        return NULL;
    Group group;
    Stmt *groups = stmt_block(ir);
    Stmt *body = append_groups(batch, length_of(batch) && !stage->reductions->partials->len, groups, &group);
    Expr *sentinel = NULL;
    choices->fits = fits_half_words(batch, &sentinel);
    if (choices->fits && !plan_group(&choices->narrow, in_half_words(batch, sentinel), batch, &group, unit))
        choices->fits = NULL;
    Costs scalar = {.unit = unit, .lanes = 1, .definitions = ir_table(ir)};
    if (!plan_group(&choices->wide, batch, batch, &group, unit) ||
        choices->wide.cost * MARGIN * (tile->lanes > 1 ? GAIN_OF_DIAGONALS : 1) > code_cost(&scalar, batch->core))
        return NULL;
    choices->has_diagonals = tile->lanes > 1;
    append_group(batch, &group, choices, body);

    int lanes = choices->fits ? choices->narrow.lanes : choices->wide.lanes;
    tile->lanes = MAX(tile->lanes, lanes);
    tile->multiples[stage->rank - 1] = batch->width;
    const char *narrow = choices->fits ? ir_format(ir, ", or in %d where its integers fit 16 bits", lanes) : "";
    g_ptr_array_insert(tile->notes, 0,
                       ir_format(ir, "The loop over '%s' runs as a batch in %d lanes%s (line %d).",
                                 loop->variable->name, choices->wide.lanes, narrow, loop->at.line));
    return groups;
}

void vectorize_batch(Ir *ir, const Stage *stage, const Version *version, const VectorUnit *unit, MemorySource *source,
                     VectorTile *tile)
{
    Stmt *code = stmt_copy(ir, version->tile), *loop = NULL;
    for (int axis = 0; !stage->parts && axis < stage->rank; axis++)
        loop = (loop ? loop->body : code)->statements->pdata[0];
    if (!loop || !loop->parallel || tile->multiples[stage->rank - 1])
        return;
    VectorTile better = {.code = code, .lanes = 1, .notes = ir_list(ir)};
    Choices choices = {.source = source, .alone = stmt_copy(ir, loop->body)};
    nest_recurrences(ir, stage, unit, source, choices.alone, &better);
    const Stmt *groups = in_groups(ir, stage, loop, unit, &choices, &better);
    loop->body = choices.alone;
    if (groups)
        *loop = *groups;
    if (better.lanes > 1)
        *tile = better;
}
