/* Cuts a tile of a batch into groups of like lengths, and chooses for each between 16-bit lanes, wider ones and none.
 */
#include "backends/common/batch.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "backends/common/batch_parts.h"

/* Iterations that are sorted together, and the classes of length that they are sorted into. */
enum { SORTED = 1024, CLASSES = 64 };
enum { FEWEST_IN_A_GROUP = 4, MOST_BYTES = 1 << 26, MAX_NODES = 1500, SHORT_LOOP = 96 };
/* Lanes must beat scalar code by this much on paper, since they also fill their buffers. */
static const double MARGIN = 1.5, GAIN_OF_DIAGONALS = 4;

static Expr *number(const Batch *batch, int64_t value)
{
    return expr_index(batch->ir, value);
}

static Expr *local_array(Stmt *block, const Type *element, const char *name, int count)
{
    Variable *array = variable_new(type_pointer(element->ir), name);
    array->storage = STORAGE_OBJECT;
    array->element = element;
    array->alignment = element->bytes;
    stmt_append(block, stmt_declare(array, expr_index(element->ir, (int64_t)count * element->bytes)));
    return expr_variable(array);
}

static Stmt *append_loop(Stmt *block, const char *name, Expr *end, Expr **counter)
{
    *counter = expr_variable(variable_new(end->type, name));
    return stmt_append(block, stmt_for((*counter)->variable, expr_index(end->type->ir, 0), end, NULL))->body;
}

static void update(Stmt *block, Op op, Expr *target, Expr *value)
{
    stmt_append(block, stmt_assign(target, expr_binary(op, target, value)));
}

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
    const Type *index = type_index(batch->ir);
    Expr *lengths = local_array(block, index, "lengths", SORTED), *order = local_array(block, index, "order", SORTED),
         *starts = local_array(block, index, "starts", CLASSES + 1),
         *longest = stmt_let(block, "longest", number(batch, 0));
    Expr *lane = expr_variable(batch->lane), *at;
    Stmt *measure = stmt_as_block(batch->ir, stmt_assign(expr_element(index, lengths, lane), length_of(batch)));
    update(measure, OP_MAX, longest, length_of(batch));
    stmt_append(block, for_lanes(batch, &(Group){expr_add(first, lane), count}, count, measure));
    Expr *width = stmt_let(block, "class_width", expr_plus(expr_binary(OP_DIVIDE, longest, number(batch, CLASSES)), 1));

    Stmt *body = append_loop(block, "class", number(batch, CLASSES + 1), &at);
    stmt_append(body, stmt_assign(expr_element(index, starts, at), number(batch, 0)));
    body = append_loop(block, "position", count, &at);
    update(body, OP_DIVIDE, expr_element(index, lengths, at), width);
    update(body, OP_ADD, expr_element(index, starts, expr_plus(expr_element(index, lengths, at), 1)), number(batch, 1));
    body = append_loop(block, "class", number(batch, CLASSES), &at);
    update(body, OP_ADD, expr_element(index, starts, expr_plus(at, 1)), expr_element(index, starts, at));
    body = append_loop(block, "position", count, &at);
    Expr *next = expr_element(index, starts, expr_element(index, lengths, at));
    stmt_append(body, stmt_assign(expr_element(index, order, next), at));
    update(body, OP_ADD, next, number(batch, 1));
    return order;
}

static void append_spreads(const Batch *batch, const Group *group, Stmt *block)
{
    Stmt *updates = stmt_block(batch->ir);
    FOR_EACH (Spread, spread, batch->spreads) {
        stmt_append(block, stmt_declare(spread->least, number(batch, FAR_INDEX)));
        stmt_append(block, stmt_declare(spread->most, number(batch, -FAR_INDEX)));
        update(updates, OP_MIN, expr_variable(spread->least), spread->value);
        update(updates, OP_MAX, expr_variable(spread->most), spread->value);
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
    Expr *pays = expr_and(expr_binary(OP_GREATER_EQUAL, group->count, number(batch, FEWEST_IN_A_GROUP)),
                          expr_binary(OP_LESS_EQUAL, bytes, number(batch, MOST_BYTES)));
    /* Half a group is worth less than its iterations' own anti-diagonals, unless those are short. */
    Expr *is_short = expr_bool(ir, !choices->has_diagonals);
    FOR_EACH (Spread, spread, batch->spreads)
        if (spread->counts_turns) {
            Expr *most = expr_variable(spread->most);
            is_short = expr_or(is_short, expr_binary(OP_LESS, most, number(batch, SHORT_LOOP)));
            pays = expr_and(pays, expr_binary(OP_LESS_EQUAL, most, number(batch, type_max(batch->turn))));
        }
    pays = expr_and(pays, expr_or(is_short, expr_binary(OP_GREATER, group->count, number(batch, batch->width / 2))));
    Stmt *lanes = stmt_block(ir), *alone = stmt_block(ir);
    Expr *memory = stmt_let(lanes, "memory", choices->source(bytes, &pays));
    Stmt *wide = in_memory(&choices->wide, memory);
    stmt_append(lanes, choices->fits ? stmt_if(choices->fits, in_memory(&choices->narrow, memory), wide) : wide);
    stmt_append(alone, stmt_declare(batch->loop->variable, group->iteration));
    stmt_extend(alone, choices->alone);
    stmt_append(block,
                stmt_if(pays, lanes, stmt_copy(ir, stmt_for(batch->lane, number(batch, 0), group->count, alone))));
}

/* Returns the body of a loop over pieces of `size` iterations, and sets where one starts and how many it has. */
static Stmt *append_pieces(const Batch *batch, Stmt *block, Expr *total, int size, Expr **first, Expr **count)
{
    Expr *piece;
    Stmt *body =
        append_loop(block, "piece", expr_binary(OP_DIVIDE, expr_plus(total, size - 1), number(batch, size)), &piece);
    *first = stmt_let(body, "first", expr_multiply(piece, number(batch, size)));
    *count = stmt_let(body, "count", expr_binary(OP_MIN, expr_subtract(total, *first), number(batch, size)));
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
