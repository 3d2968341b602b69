/* Runs one group of a batch's iterations in lanes: fills its buffers, runs the core, and closes each iteration. */
#include "aecute/ir/walk.h"
#include "backends/common/batch_parts.h"
#include "backends/common/vector_jam.h"
#include "backends/common/vector_tidy.h"

/* Rows of a buffer that are filled for one lane before the next, so that they stay in the nearest cache. */
enum { ROWS_AT_A_TIME = 256 };

static Expr *held_variable(const Batch *batch, Variable *variable)
{
    Variable *half = batch->halves ? g_hash_table_lookup(batch->halves, variable) : NULL;
    return expr_variable(half ? half : variable);
}

Stmt *for_lanes(const Batch *batch, const Group *group, Expr *end, const Stmt *rest)
{
    Stmt *body = stmt_block(batch->ir);
    stmt_append(body, stmt_declare(batch->loop->variable, group->iteration));
    stmt_extend(body, batch->opening);
    stmt_extend(body, rest);
    drop_dead_code(batch->ir, body = stmt_copy(batch->ir, body), NULL);
    return stmt_copy(batch->ir, stmt_for(batch->lane, expr_index(batch->ir, 0), end, body));
}

/* A scalar that enters or leaves the core has a buffer of one row. */
static Expr *slot_for(Batch *batch, const Expr *held)
{
    Buffer *buffer = IR_NEW(batch->ir, Buffer, variable_new(type_pointer(batch->ir), held->variable->name), held->type,
                            .rows = expr_index(batch->ir, 1));
    g_ptr_array_add(batch->buffers, buffer);
    return buffer_element(batch, buffer, expr_index(batch->ir, 0));
}

static Expr *restore_element(Expr *expr, void *context)
{
    const Batch *batch = context;
    const Buffer *buffer = buffer_of(batch, expr);
    return buffer ? batch_restored(batch, buffer_element(batch, buffer, place_of(expr).subscripts[0].index), expr->type)
                  : expr;
}

/* The code that runs lane by lane before the core and after it, and the core with its ways in and out. */
typedef struct {
    Stmt *entries, *core, *exits;
} Passage;

static Passage pass_scalars(Batch *batch, const Batch *plain)
{
    Ir *ir = batch->ir;
    Passage passage = {stmt_block(ir), stmt_block(ir), stmt_block(ir)};
    Stmt *core = stmt_duplicate(ir, batch->core), *closing = stmt_duplicate(ir, batch->closing),
         *results = stmt_block(ir);
    stmt_rewrite(closing, restore_element, batch);
    GHashTable *changed = stmt_changed(ir, plain->core);
    FOR_EACH (Variable, variable, stmt_free_variables(ir, plain->core)) {
        if (!g_hash_table_contains(batch->opened, variable))
            continue;
        Expr *held = held_variable(batch, variable), *slot = slot_for(batch, held);
        stmt_append(passage.entries, stmt_assign(slot, batch_held(batch, expr_variable(variable))));
        if (g_hash_table_contains(changed, variable))
            stmt_append(passage.core, stmt_declare(held->variable, slot));
        else
            stmt_replace(core, held->variable, slot);
    }
    FOR_EACH (Variable, variable, stmt_free_variables(ir, closing)) {
        if (!g_hash_table_contains(changed, variable))
            continue;
        Expr *held = held_variable(batch, variable), *slot = slot_for(batch, held);
        Expr *value = batch_restored(batch, slot, variable->type);
        stmt_append(results, stmt_assign(slot, held));
        stmt_append(passage.exits, g_hash_table_contains(batch->opened, variable)
                                       ? stmt_assign(expr_variable(variable), value)
                                       : stmt_declare(variable, value));
    }
    stmt_extend(passage.core, core);
    stmt_extend(passage.core, results);
    stmt_extend(passage.exits, closing);
    return passage;
}

static Stmt *fill_buffer(const Batch *batch, const Group *group, const Buffer *buffer, Expr *lanes)
{
    Ir *ir = batch->ir;
    Expr *piece = new_counter(ir, "piece"), *counter = expr_variable(buffer->counter);
    Expr *first = expr_add(buffer->first, expr_multiply(piece, expr_index(batch->ir, ROWS_AT_A_TIME)));
    Stmt *copy = stmt_assign(buffer_element(batch, buffer, expr_subtract(counter, buffer->first)), buffer->value);
    Stmt *rows =
        stmt_for(buffer->counter, first, expr_binary(OP_MIN, buffer->end, expr_plus(first, ROWS_AT_A_TIME)), copy);
    Expr *pieces =
        expr_binary(OP_DIVIDE, expr_plus(buffer->rows, ROWS_AT_A_TIME - 1), expr_index(batch->ir, ROWS_AT_A_TIME));
    return stmt_for(piece->variable, expr_index(batch->ir, 0), pieces,
                    for_lanes(batch, group, lanes, stmt_as_block(ir, stmt_if(buffer->reached, rows, NULL))));
}

/* All of a buffer exists, so its loads need no mask and its stores can blend. */
static Expr *unmask(Expr *expr, void *context)
{
    const Batch *batch = context;
    VectorOp op = vector_op(expr);
    if ((op != VECTOR_LOAD && op != VECTOR_STORE) || vector_is_all(expr->operands[0]) ||
        !buffer_of(batch, expr->operands[1]))
        return expr;
    Expr **operands = expr->operands, *all = vector_all(batch->ir), *step = operands[expr->count - 1];
    Expr *load = vector_call(VECTOR_LOAD, type_vector(operands[1]->type), 3, (Expr *[]){all, operands[1], step});
    return op == VECTOR_LOAD
               ? load
               : vector_call(op, expr->type, 4,
                             (Expr *[]){all, operands[1], expr_select(operands[0], operands[2], load), step});
}

Stmt *group_memory(const Batch *batch, Expr *memory, Expr **bytes)
{
    Stmt *block = stmt_block(batch->ir);
    *bytes = expr_index(batch->ir, 0);
    FOR_EACH (Buffer, buffer, batch->buffers) {
        Subscript offset = {*bytes, expr_index(batch->ir, 1), expr_index(batch->ir, 0), 1};
        if (memory)
            stmt_append(block, stmt_declare(buffer->base,
                                            expr_address(&(Place){.base = memory, .rank = 1, .subscripts = {offset}})));
        /* A row more keeps buffers of 2^n rows from competing for the same sets of a cache. */
        Expr *rows = expr_plus(expr_binary(OP_MAX, buffer->rows, expr_index(batch->ir, 0)), 1);
        *bytes = expr_add(*bytes,
                          expr_multiply(rows, expr_index(batch->ir, (int64_t)buffer->element->bytes * batch->width)));
    }
    return block;
}

bool plan_group(GroupCode *code, const Batch *form, const Batch *plain, const Group *group, const VectorUnit *unit)
{
    Ir *ir = form->ir;
    Batch *batch = code->batch = ir_copy(ir, form, sizeof *form);
    batch->buffers = ir_list(ir);
    g_ptr_array_extend(batch->buffers, form->buffers, NULL, NULL);
    Passage passage = pass_scalars(batch, plain);
    Lanes lanes = {.axes = 1, .counters = {batch->lane}};
    if (vector_obstacle(ir, passage.core, &lanes))
        return false;
    Stmt *vectors = vectorize(ir, passage.core, &lanes);
    stmt_rewrite(vectors, unmask, batch);
    int widest = widest_lane(vectors);
    code->lanes = unit->bytes / word_bytes(widest);
    code->lanes = MIN(code->lanes, unit->bytes / widest);
    code->cost =
        code_cost(&(Costs){.unit = unit, .lanes = code->lanes, .definitions = ir_table(ir)}, vectors) / code->lanes;

    /* One vector's cells wait for each other, so two run side by side. */
    int together = 2 * code->lanes;
    Expr *fits = expr_bool(ir, true), *turn = new_counter(ir, "turn");
    Stmt *body = stmt_block(ir);
    stmt_append(body, vector_shape(ir, code->lanes, widest));
    stmt_append(body, stmt_declare(batch->lane, expr_multiply(turn, expr_index(batch->ir, together))));
    stmt_extend(body, jam(ir, vectors, &(Jam){batch->lane, 2, code->lanes, NULL, false}, &fits));
    Expr *turns = expr_binary(OP_DIVIDE, expr_plus(group->count, together - 1), expr_index(batch->ir, together));
    Expr *used = expr_multiply(turns, expr_index(batch->ir, together));

    code->run = stmt_block(ir);
    stmt_append(code->run, for_lanes(batch, group, used, passage.entries));
    FOR_EACH (Buffer, buffer, batch->buffers)
        if (buffer->value)
            stmt_append(code->run, fill_buffer(batch, group, buffer, used));
    stmt_append(code->run, stmt_copy(ir, stmt_for(turn->variable, expr_index(batch->ir, 0), turns, body)));
    stmt_append(code->run, for_lanes(batch, group, group->count, passage.exits));
    return true;
}
