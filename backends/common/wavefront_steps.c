/* The steps of a strip. Vector v has row v + vectors * (lanes - 1 - l) in lane l. So a vector takes what comes down
 * from the vector before it, and the first takes it from the next lane of the last. The strip's last row is in lane 0,
 * where it is cheapest to get at. While the rows start and finish one by one, masks keep the others as they are. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_widen.h"
#include "backends/common/wavefront_block.h"

enum { NEVER = 1 << 14 };

/* A variable for each vector. */
typedef struct {
    Expr *vectors[MOST_VECTORS];
} Registers;

typedef struct {
    const Strip *strip;
    const Block *block;
    const Graph *graph;
    GHashTable *registers; /* by Value: what it is, or for a flow what the last step left */
    Registers starts;      /* the step in which each row starts; NEVER if it is idle */
    Expr *now;             /* the step, in all lanes */
} Stepper;

static Expr *register_of(const Stepper *stepper, const Value *value, int vector)
{
    return ((Registers *)g_hash_table_lookup(stepper->registers, value))->vectors[vector];
}

static Expr *in_all_lanes(const Stepper *stepper, Expr *number)
{
    return vector_splat(expr_convert(stepper->graph->step, number));
}

/* A score usually passes both ways, and then needs only one register. Returns the other flow, or NULL. */
static const Flow *twin_of(const Graph *graph, const Flow *flow)
{
    const Flow *first[] = {[FLOW_ACROSS] = NULL, [FLOW_DOWN] = NULL};
    FOR_EACH (Flow, other, graph->flows)
        if (other->kind <= FLOW_DOWN && !first[other->kind] && expr_equal(other->out, flow->out))
            first[other->kind] = other;
    return flow == first[FLOW_ACROSS] ? first[FLOW_DOWN] : flow == first[FLOW_DOWN] ? first[FLOW_ACROSS] : NULL;
}

int registers_in_row(const Graph *graph)
{
    int count = (int)graph_values(graph, SOURCE_COLUMN)->len;
    FOR_EACH (Flow, flow, graph->flows)
        count += flow->in && !(flow->kind == FLOW_DOWN && twin_of(graph, flow));
    return count;
}

static void declare_registers(Stepper *stepper, Stmt *into, const Value *value)
{
    const Block *block = stepper->block;
    Registers *registers = IR_NEW(block->ir, Registers, {NULL});
    g_hash_table_insert(stepper->registers, (void *)value, registers);
    for (int vector = 0; vector < block->vectors; vector++) {
        Expr *first = lies_along_columns(block->graph, value) ? vector_zero(value->variable->type)
                      : lies_along_rows(block->graph, value)
                          ? load_vector(g_hash_table_lookup(block->buffers, value),
                                        block_number(block, (int64_t)vector * block->lanes))
                          : vector_splat(value_expr(value));
        bool is_shared = vector && value->source == SOURCE_UNIFORM;
        registers->vectors[vector] = is_shared ? registers->vectors[0] : stmt_let(into, value->variable->name, first);
    }
}

static void declare_state(Stepper *stepper, Stmt *into)
{
    const Block *block = stepper->block;
    const Graph *graph = stepper->graph;
    FOR_EACH (Value, value, graph->values)
        if (value->source == SOURCE_UNIFORM || value->source == SOURCE_ROW || value->source == SOURCE_COLUMN)
            declare_registers(stepper, into, value);
    FOR_EACH (Flow, flow, graph->flows) {
        const Flow *twin = flow->kind == FLOW_DOWN ? twin_of(graph, flow) : NULL;
        if (twin)
            g_hash_table_insert(stepper->registers, (void *)flow->in,
                                g_hash_table_lookup(stepper->registers, twin->in));
        else if (flow->in)
            declare_registers(stepper, into, flow->in);
    }
    Expr *below =
        expr_multiply(vector_offsets(graph->step, 0), in_all_lanes(stepper, block_number(block, block->vectors)));
    for (int vector = 0; vector < block->vectors; vector++) {
        Expr *highest = block_number(block, vector + (int64_t)block->vectors * (block->lanes - 1));
        Expr *number = stmt_let(into, "number", expr_subtract(in_all_lanes(stepper, highest), below));
        stepper->starts.vectors[vector] =
            stmt_let(into, "start",
                     expr_select(expr_binary(OP_LESS, number, in_all_lanes(stepper, stepper->strip->idle)),
                                 in_all_lanes(stepper, block_number(block, NEVER)), number));
    }
    stepper->now = stmt_let(into, "now", vector_zero(graph->step));
}

/* The inputs of one vector's cells, as vectors by the scalar variables that they stand for. */
static GHashTable *gather_inputs(const Stepper *stepper, Stmt *into, GHashTable *shifted, int vector, Expr *offset)
{
    const Block *block = stepper->block;
    GHashTable *inputs = ir_table(block->ir);
    FOR_EACH (Value, value, stepper->graph->values) {
        Expr *input = NULL;
        if (lies_along_columns(stepper->graph, value))
            input = vector ? register_of(stepper, value, vector - 1) : g_hash_table_lookup(shifted, value);
        else if (value->source == SOURCE_STREAM || value->source == SOURCE_TABLE)
            input = stmt_let(
                into, value->variable->name,
                load_vector(g_hash_table_lookup(block->buffers, value->variable), stream_index(block, vector, offset)));
        else if (value->source == SOURCE_FLOW) /* a copy, since another flow may take it after its own has changed */
            input = stmt_let(into, value->variable->name, register_of(stepper, value, vector));
        else if (value->source != SOURCE_OPERATION)
            input = value->source == SOURCE_STEP ? stepper->now : register_of(stepper, value, vector);
        if (input)
            g_hash_table_insert(inputs, value->variable, input);
    }
    return inputs;
}

/* `active` is the mask of the rows that have a cell in this step, and `real` of those that are not idle. */
static Expr *masked_out(const Stepper *stepper, const Flow *flow, GHashTable *vectors, Expr *active, Expr *real)
{
    const Flow *twin = twin_of(stepper->graph, flow);
    Expr *out = expr_in_lanes(vectors, flow->out), *in = g_hash_table_lookup(vectors, flow->in->variable);
    if (flow->kind == FLOW_DOWN)
        return expr_select(real, out, in);
    return expr_select(active, out,
                       twin ? expr_select(real, in, g_hash_table_lookup(vectors, twin->in->variable)) : in);
}

static Stmt *vector_step(const Stepper *stepper, GHashTable *shifted, int vector, Expr *offset, bool is_masked)
{
    const Block *block = stepper->block;
    const Graph *graph = stepper->graph;
    Stmt *into = stmt_block(block->ir);
    GHashTable *vectors = gather_inputs(stepper, into, shifted, vector, offset);
    FOR_EACH (Value, value, graph_values(graph, SOURCE_OPERATION))
        g_hash_table_insert(vectors, value->variable,
                            stmt_let(into, value->variable->name, expr_in_lanes(vectors, value->expr)));
    Expr *active = NULL, *real = NULL;
    if (is_masked) {
        const Type *bits = type_integer(block->ir, graph->step->bytes, false);
        Expr *start = stepper->starts.vectors[vector],
             *column = expr_convert(type_vector(bits), expr_subtract(stepper->now, start));
        active = stmt_let(into, "active",
                          expr_binary(OP_LESS, column, vector_splat(expr_convert(bits, stepper->strip->width))));
        real = stmt_let(into, "real", expr_binary(OP_LESS, start, in_all_lanes(stepper, block_number(block, NEVER))));
    }
    FOR_EACH (Flow, flow, graph->flows)
        if (flow->kind == FLOW_STORE)
            stmt_append(into, store_vector(g_hash_table_lookup(block->buffers, flow->held),
                                           stream_index(block, vector, offset), expr_in_lanes(vectors, flow->out)));
        else if (flow->kind != FLOW_DOWN || !twin_of(graph, flow))
            stmt_append(into, stmt_assign(register_of(stepper, flow->in, vector),
                                          is_masked ? masked_out(stepper, flow, vectors, active, real)
                                                    : expr_in_lanes(vectors, flow->out)));
    FOR_EACH (Value, value, graph_values(graph, SOURCE_COLUMN))
        stmt_append(into,
                    stmt_assign(register_of(stepper, value, vector), g_hash_table_lookup(vectors, value->variable)));
    return into;
}

/* Unless it is masked, every row has a cell in it. Its run began at `first`. */
static Stmt *one_step(const Stepper *stepper, Expr *first, Expr *step, bool is_masked)
{
    const Block *block = stepper->block;
    int last = block->vectors - 1, sources[MOST_LANES];
    Stmt *body = stmt_block(block->ir);
    Expr *entering = is_masked ? expr_binary(OP_MIN, step, expr_plus(stepper->strip->width, -1)) : step;
    Expr *leaving = expr_plus(step, 1 - (int64_t)block->lanes * block->vectors);
    for (int lane = 0; lane < block->lanes; lane++)
        sources[lane] = lane + 1;

    GHashTable *shifted = ir_table(block->ir);
    FOR_EACH (Value, value, stepper->graph->values)
        if (lies_along_columns(stepper->graph, value)) {
            Expr *above = vector_splat(buffer_at(g_hash_table_lookup(block->buffers, value), entering));
            g_hash_table_insert(
                shifted, value,
                stmt_let(body, value->variable->name,
                         shuffle_vectors(register_of(stepper, value, last), above, block->lanes, sources)));
        }
    for (int vector = last; vector >= 0; vector--)
        stmt_append(body, vector_step(stepper, shifted, vector, expr_subtract(step, first), is_masked));
    /* Until the last row starts, what it leaves goes to the first column, which has been read and is written again. */
    FOR_EACH (Flow, flow, graph_flows(stepper->graph, FLOW_DOWN)) {
        Expr *index = is_masked ? expr_binary(OP_MAX, leaving, block_number(block, 0)) : leaving;
        Expr *operands[] = {register_of(stepper, flow->in, last), block_number(block, 0)};
        stmt_append(body, stmt_assign(buffer_at(g_hash_table_lookup(block->buffers, flow->in), index),
                                      vector_call(VECTOR_EXTRACT, flow->held->type, 2, operands)));
    }
    stmt_append(body, stmt_assign(stepper->now, expr_add(stepper->now, in_all_lanes(stepper, block_number(block, 1)))));
    return body;
}

static void append_run(Stmt *into, const Stepper *stepper, Expr *first, Expr *end, bool is_masked)
{
    int count = is_masked ? 1 : stepper->block->steps_in_turn;
    Expr *step = new_counter(stepper->block->ir, "step");
    Stmt *turn = append_strided_loop(into, step, first, end, count);
    for (int later = 0; later < count; later++)
        stmt_append(turn, one_step(stepper, first, expr_plus(step, later), is_masked));
}

/* Where the run of steps from `first` ends. Without streams there are three: the rows start, all run, they finish. */
static Expr *end_of_run(const Stepper *stepper, Expr *first, Expr *all_started, Expr *steps)
{
    Expr *width = stepper->strip->width;
    if (has_streams(stepper->graph))
        return expr_binary(OP_MIN, expr_plus(first, stepper->block->lanes), steps);
    Expr *odd = expr_binary(OP_BIT_AND, expr_subtract(width, all_started),
                            block_number(stepper->block, stepper->block->steps_in_turn - 1));
    Expr *all_running = expr_subtract(width, odd);
    return expr_select(expr_binary(OP_LESS, first, all_started), all_started,
                       expr_select(expr_binary(OP_LESS, first, all_running), all_running, steps));
}

void append_steps(Stmt *into, const Strip *strip)
{
    const Block *block = strip->block;
    Stepper stepper = {.strip = strip, .block = block, .graph = block->graph, .registers = ir_table(block->ir)};
    stmt_append(into, vector_shape(block->ir, block->lanes, block->graph->widest));
    declare_state(&stepper, into);

    Expr *zero = block_number(block, 0), *all_started = block_number(block, (int64_t)block->lanes * block->vectors - 1);
    Expr *steps = stmt_let(into, "steps", expr_add(strip->width, all_started)), *first = stmt_let(into, "first", zero);
    Stmt *run = stmt_append(into, stmt_while(expr_binary(OP_LESS, first,
                                                         expr_plus(steps, strip->output.access ? block->lanes - 1 : 0)),
                                             NULL))
                    ->body;
    Expr *end = stmt_let(run, "end", end_of_run(&stepper, first, all_started, steps));
    Expr *is_full =
        expr_and(expr_binary(OP_GREATER_EQUAL, first, all_started), expr_binary(OP_LESS_EQUAL, end, strip->width));
    is_full = stmt_let(run, "is_full", expr_and(expr_binary(OP_EQUAL, strip->idle, zero), is_full));
    read_streams(run, strip, first, is_full);
    Stmt *branch = append_branch(run, is_full);
    append_run(branch->body, &stepper, first, end, false);
    append_run(branch->otherwise, &stepper, first, end, true);
    write_streams(run, strip, first);
    stmt_append(run, stmt_assign(first, has_streams(block->graph) ? expr_plus(first, block->lanes) : end));

    FOR_EACH (Flow, flow, block->graph->flows)
        for (int vector = 0; flow->in && flow->kind != FLOW_DOWN && vector < block->vectors; vector++)
            stmt_append(into, store_vector(g_hash_table_lookup(block->buffers, flow->in),
                                           block_number(block, (int64_t)vector * block->lanes),
                                           register_of(&stepper, flow->in, vector)));
}
