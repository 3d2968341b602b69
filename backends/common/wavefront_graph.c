/* Cuts the results of a cell into operations for lanes, and values that are computed ahead. */
#include "backends/common/wavefront_graph.h"

#include "aecute/ir/walk.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/vector_unit.h"
#include "backends/common/vector_widen.h"
#include "backends/common/wavefront_effects.h"

enum { MAX_OPERATIONS = 200, MAX_STREAMS = 8 };
enum { USES_ROW = 1, USES_COLUMN = 2, USES_BOTH = USES_ROW | USES_COLUMN, USES_FLOW = 4 };

typedef struct {
    Ir *ir;
    const Recurrence *recurrence;
    CellEffects effects;
    Graph *graph;
    GHashTable *flowing; /* the set of the carried values and the partials */
    GHashTable *nearby;  /* the set of the loads that a neighbour of every interior cell makes, tidied */
    GHashTable *known;   /* from the expression of each value to its variable */
    const char *obstacle;
} Cutter;

Graph *graph_new(Ir *ir, const Type *step)
{
    return IR_NEW(ir, Graph, ir_list(ir), ir_list(ir), ir_list(ir), variable_new(type_index(ir), "origin"), step,
                  step->bytes);
}

Value *graph_add(Graph *graph, Source source, Variable *variable, Expr *expr)
{
    Value *value = IR_NEW(variable->type->ir, Value, source, variable, expr);
    g_ptr_array_add(graph->values, value);
    graph->widest = MAX(graph->widest, variable->type->bytes);
    return value;
}

GPtrArray *graph_values(const Graph *graph, Source source)
{
    GPtrArray *values = ir_list(graph->step->ir);
    FOR_EACH (Value, value, graph->values)
        if (value->source == source)
            g_ptr_array_add(values, value);
    return values;
}

GPtrArray *graph_flows(const Graph *graph, FlowKind kind)
{
    GPtrArray *flows = ir_list(graph->step->ir);
    FOR_EACH (Flow, flow, graph->flows)
        if (flow->kind == kind)
            g_ptr_array_add(flows, flow);
    return flows;
}

const Value *graph_value(const Graph *graph, const Expr *operand)
{
    FOR_EACH (Value, value, graph->values)
        if (expr_is_variable(operand, value->variable))
            return value;
    return NULL;
}

GHashTable *graph_dependants(const Graph *graph, const GPtrArray *flows)
{
    GHashTable *set = ir_table(graph->step->ir);
    FOR_EACH (Flow, flow, flows)
        g_hash_table_add(set, flow->in->variable);
    FOR_EACH (Value, value, graph_values(graph, SOURCE_OPERATION))
        if (expr_uses_any(value->expr, set))
            g_hash_table_add(set, value->variable);
    return set;
}

Expr *value_expr(const Value *value)
{
    return expr_convert(value->variable->type, value->expr);
}

static int uses_of(const Cutter *cutter, const Expr *expr)
{
    return USES_ROW * expr_uses(expr, cutter->recurrence->row) +
           USES_COLUMN * expr_uses(expr, cutter->recurrence->column) + USES_FLOW * expr_uses_any(expr, cutter->flowing);
}

static bool has_lanes(const Type *type)
{
    return type->kind == TYPE_FLOAT ? type->bytes == 4 || type->bytes == 8 : type_is_integral(type) && type->bytes <= 8;
}

/* A mask can be neither shuffled nor kept in a buffer. */
static const Type *movable(Cutter *cutter, const Type *type)
{
    if (!has_lanes(type))
        cutter->obstacle = ir_format(cutter->ir, "vectors cannot hold a %s", type->spelling);
    return type->kind == TYPE_BOOL || !has_lanes(type) ? type_integer(cutter->ir, 1, false) : type;
}

static bool is_lane_operation(const Expr *expr)
{
    bool computes = expr->kind >= EXPR_UNARY && expr->kind <= EXPR_CALL && has_lanes(expr->type);
    for (int i = 0; i < expr->count; i++)
        computes = computes && has_lanes(expr->operands[i]->type);
    return computes && !expr_is_serial(expr);
}

static Expr *with_tidy_subscripts(const Expr *load)
{
    Stmt *holder = stmt_evaluate((Expr *)load);
    tidy_subscripts(holder);
    return holder->value;
}

/* Whether it may be evaluated in every cell. */
static bool is_certain(const Cutter *cutter, const Expr *expr)
{
    if (expr->kind == EXPR_ACCESS && g_hash_table_contains(cutter->nearby, with_tidy_subscripts(expr)))
        return true;
    bool keeps_integer = expr->kind == EXPR_CONVERT && type_is_integral(expr->operands[0]->type);
    return !expr->count || g_hash_table_contains(cutter->effects.certain, expr) ||
           (keeps_integer && is_certain(cutter, expr->operands[0]));
}

static bool may_trap_somewhere(const Cutter *cutter, const Expr *expr)
{
    FOR_EACH_PART (part, expr)
        if (!is_lane_operation(part) && expr_may_trap(part) && !is_certain(cutter, part))
            return true;
    return false;
}

/* `origin` is what the cell wrote, which may have a name. */
static Expr *intern(Cutter *cutter, Source source, const Type *type, Expr *expr, const Expr *origin)
{
    Expr *known = g_hash_table_lookup(cutter->known, expr);
    if (known)
        return known;
    const char *name = g_hash_table_lookup(cutter->effects.names, origin);
    FOR_EACH_PART (part, expr)
        if (!name && source != SOURCE_OPERATION && part->kind == EXPR_VARIABLE)
            name = part->variable->name;
    known = expr_variable(graph_add(cutter->graph, source, variable_new(type, name ? name : "value"), expr)->variable);
    g_hash_table_insert(cutter->known, expr, known);
    return known;
}

static Expr *operation(Cutter *cutter, Expr *expr, const Expr *origin)
{
    return expr->count ? intern(cutter, SOURCE_OPERATION, expr->type, expr, origin) : expr;
}

static Expr *converted(Cutter *cutter, const Type *type, Expr *operand)
{
    Expr *expr = expr_convert(type, operand);
    return operation(cutter, expr, expr);
}

/* Whether the row matters to `expr` only through loads of integers, which are then added to `keys`. */
static bool find_keys(const Cutter *cutter, Expr *expr, GPtrArray *keys)
{
    bool through_keys = !expr_is_variable(expr, cutter->recurrence->row);
    for (int i = 0; i < expr->count; i++)
        through_keys = through_keys && find_keys(cutter, expr->operands[i], keys);
    if (through_keys || expr->kind != EXPR_ACCESS || uses_of(cutter, expr) != USES_ROW ||
        expr->type->kind != TYPE_INTEGER || !is_certain(cutter, expr))
        return through_keys;
    if (!g_ptr_array_find_with_equal_func(keys, expr, expr_equal, NULL))
        g_ptr_array_add(keys, expr);
    return true;
}

static Source source_of(const Cutter *cutter, Expr *expr)
{
    int uses = uses_of(cutter, expr);
    if (uses != USES_BOTH)
        return uses == USES_ROW ? SOURCE_ROW : uses == USES_COLUMN ? SOURCE_COLUMN : SOURCE_UNIFORM;
    if (!find_keys(cutter, expr, ir_list(cutter->ir)))
        return SOURCE_STREAM;
    find_keys(cutter, expr, cutter->graph->keys);
    return SOURCE_TABLE;
}

/* `path` is the condition under which the cell evaluates it, or NULL if it may be evaluated in every cell. */
static Expr *ahead(Cutter *cutter, Expr *expr, Expr *path)
{
    if (path && uses_of(cutter, path) & USES_FLOW)
        cutter->obstacle = "what a cell reads depends on the cells before it";
    Expr *guarded = path ? expr_select(path, expr, expr_convert(expr->type, expr_index(cutter->ir, 0))) : expr;
    Expr *value = intern(cutter, source_of(cutter, guarded), movable(cutter, expr->type), guarded, expr);
    return cutter->obstacle ? value : converted(cutter, expr->type, value);
}

static Expr *cut(Cutter *cutter, Expr *expr, Expr *path);

/* The printer makes one instruction of a select between the floats that its own condition compares. */
static Expr *with_comparison(const Cutter *cutter, Expr *select, const Expr *condition)
{
    FOR_EACH (Value, value, cutter->graph->values)
        if (value->source == SOURCE_OPERATION && expr_is_variable(condition, value->variable))
            return expr_select(value->expr, select->operands[1], select->operands[2]);
    return select;
}

static Expr *cut_operation(Cutter *cutter, Expr *expr, Expr *path)
{
    Expr *operands[expr->count];
    for (int i = 0; i < expr->count; i++) {
        Expr *taken = NULL;
        if (i && expr_is_lazy(expr))
            taken = i == 2 || expr_is_binary(expr, OP_OR) ? expr_not(expr->operands[0]) : expr->operands[0];
        operands[i] = cut(cutter, expr->operands[i], path && taken ? expr_and(path, taken) : taken ? taken : path);
    }
    if (cutter->obstacle)
        return expr;
    Expr *node = expr_with_operands(expr, operands);
    if (node->kind == EXPR_SELECT && node->type->kind == TYPE_FLOAT)
        node = with_comparison(cutter, node, operands[0]);
    return operation(cutter, node, expr);
}

/* Returns a value's variable, or a constant. */
static Expr *cut(Cutter *cutter, Expr *expr, Expr *path)
{
    if (cutter->obstacle || expr->kind == EXPR_INTEGER || (expr->kind == EXPR_REAL && has_lanes(expr->type)))
        return expr;
    int uses = uses_of(cutter, expr);
    if (expr->kind == EXPR_VARIABLE && uses & USES_FLOW)
        return converted(cutter, expr->type, g_hash_table_lookup(cutter->known, expr));
    if (is_certain(cutter, expr))
        path = NULL;
    /* Lanes wrap where scalars overflow, so they may compute what the cell would have skipped. */
    bool stays_whole = !path && uses < USES_FLOW && (uses != USES_BOTH || may_trap_somewhere(cutter, expr));
    if (is_lane_operation(expr) && !stays_whole)
        return cut_operation(cutter, expr, path);
    if (uses < USES_FLOW)
        return ahead(cutter, expr, path);
    cutter->obstacle = expr->kind == EXPR_CALL     ? ir_format(cutter->ir, "it calls %s", expr->function)
                       : expr->kind == EXPR_BINARY ? "it divides by a variable, or in a type that vectors lack"
                       : expr_may_trap(expr)       ? "a subscript depends on the cells before it"
                                                   : "it computes in a type that vectors lack";
    return expr;
}

static Expr *result_of(const Cutter *cutter, Variable *variable)
{
    Expr *result = g_hash_table_lookup(cutter->effects.results, variable);
    return result ? result : expr_variable(variable);
}

static Flow *add_flow(Cutter *cutter, FlowKind kind, const Value *in, Expr *out, const Type *type, const char *name)
{
    Flow *flow = IR_NEW(cutter->ir, Flow, kind, in, out, variable_new(type, name), stmt_block(cutter->ir));
    g_ptr_array_add(cutter->graph->flows, flow);
    return flow;
}

/* Until all the flows have entered, its `out` is the cell's own result. */
static void enter(Cutter *cutter, FlowKind kind, Variable *variable, Expr *first, Expr *target)
{
    const Type *type = movable(cutter, variable->type);
    const Value *in = graph_add(cutter->graph, SOURCE_FLOW, variable_new(type, variable->name), first);
    g_hash_table_insert(cutter->known, expr_variable(variable), expr_variable(in->variable));
    Flow *flow = add_flow(cutter, kind, in, result_of(cutter, variable), type, variable->name);
    stmt_append(flow->leave, stmt_assign(target, expr_convert(target->type, expr_variable(flow->held))));
}

static bool may_be_computed_late(const Cutter *cutter, const Expr *expr)
{
    FOR_EACH_PART (part, expr)
        if (part->kind == EXPR_ACCESS && (!part->layout->array || part->layout->array->written))
            return false;
    return uses_of(cutter, expr) < USES_FLOW;
}

/* If `result` either keeps the partial or gives it one value that can be computed afterwards, as an arg-max does with
 * its position: the condition for the latter. Else NULL. */
static Expr *latching_condition(const Cutter *cutter, Expr *result, const Variable *partial, Expr **value)
{
    if (expr_is_variable(result, partial))
        return expr_bool(cutter->ir, false);
    if (may_be_computed_late(cutter, result) && (!*value || expr_equal(*value, result))) {
        *value = result;
        return expr_bool(cutter->ir, true);
    }
    if (result->kind != EXPR_SELECT)
        return NULL;
    Expr *condition = result->operands[0], *then = latching_condition(cutter, result->operands[1], partial, value);
    Expr *otherwise = latching_condition(cutter, result->operands[2], partial, value);
    if (!then || !otherwise)
        return NULL;
    return expr_is_integer(otherwise, false) ? expr_and(condition, then)
           : expr_is_integer(then, false)    ? expr_and(expr_not(condition), otherwise)
                                             : expr_select(condition, then, otherwise);
}

/* Partials that are assigned together share a latch. */
static void add_latch(Cutter *cutter, Expr *condition, Variable *partial, Expr *value)
{
    Ir *ir = cutter->ir;
    Graph *graph = cutter->graph;
    condition = cut(cutter, condition, NULL);
    Flow *latch = NULL;
    FOR_EACH (Flow, flow, graph_flows(graph, FLOW_LATCH))
        FOR_EACH (Value, out, graph->values)
            if (expr_is_variable(flow->out, out->variable) && expr_equal(out->expr->operands[0], condition))
                latch = flow;
    if (!latch) {
        Expr *step = expr_variable(graph_add(graph, SOURCE_STEP, variable_new(graph->step, "now"), NULL)->variable);
        const Value *in =
            graph_add(graph, SOURCE_FLOW, variable_new(graph->step, "when"), expr_integer(graph->step, -1));
        Expr *operands[] = {condition, step, expr_variable(in->variable)};
        Expr *out = expr_node((Expr){EXPR_SELECT, graph->step, .count = 3, .operands = operands});
        latch = add_flow(cutter, FLOW_LATCH, in, operation(cutter, out, out), graph->step, "when");
        Expr *held = expr_as_index(expr_variable(latch->held));
        Stmt *found = stmt_declare(cutter->recurrence->column, expr_add(expr_variable(graph->origin), held));
        stmt_append(latch->leave, stmt_if(expr_binary(OP_GREATER_EQUAL, held, expr_index(ir, 0)), found, NULL));
    }
    stmt_append(((Stmt *)latch->leave->statements->pdata[0])->body, stmt_assign(expr_variable(partial), value));
}

static void add_store(Cutter *cutter, const Store *store)
{
    if (uses_of(cutter, store->access) != USES_BOTH || !access_step(store->access, cutter->recurrence->column) ||
        !may_be_computed_late(cutter, place_byte_offset((Place[]){place_of(store->access)})))
        cutter->obstacle = "a cell stores to a place that is not its own in a matrix";
    Expr *happens = store->happens;
    if (!expr_is_integer(happens, true)) {
        const Type *flag = movable(cutter, happens->type);
        Flow *flow = add_flow(cutter, FLOW_STORE, NULL, cut(cutter, expr_convert(flag, happens), NULL), flag, "stores");
        happens = expr_convert(happens->type, expr_variable(flow->held));
    }
    const Type *type = movable(cutter, store->value->type);
    Flow *flow =
        add_flow(cutter, FLOW_STORE, NULL, cut(cutter, expr_convert(type, store->value), NULL), type, "stored");
    Stmt *assignment = stmt_assign(store->access, expr_convert(store->access->type, expr_variable(flow->held)));
    stmt_append(flow->leave, happens->kind == EXPR_INTEGER ? assignment : stmt_if(happens, assignment, NULL));
}

/* The condition under which a latch can stand in for the partial, or NULL. */
static Expr *latch_for(const Cutter *cutter, Variable *partial, Expr **value)
{
    Expr *condition = latching_condition(cutter, result_of(cutter, partial), partial, value);
    return condition && !expr_uses(condition, partial) ? condition : NULL;
}

static void add_flows(Cutter *cutter, const Reductions *reductions)
{
    FOR_EACH (Carried, carried, cutter->recurrence->across)
        enter(cutter, FLOW_ACROSS, carried->value, carried->edge, carried->edge);
    FOR_EACH (Carried, carried, cutter->recurrence->down)
        enter(cutter, FLOW_DOWN, carried->value, carried->edge, carried->edge);
    FOR_EACH (Stmt, start, reductions->start->statements)
        if (!latch_for(cutter, start->variable, &(Expr *){NULL}))
            enter(cutter, FLOW_PARTIAL, start->variable, start->value, expr_variable(start->variable));
    FOR_EACH (Flow, flow, cutter->graph->flows)
        flow->out = cut(cutter, expr_convert(flow->held->type, flow->out), NULL);
    FOR_EACH (Variable, partial, reductions->partials) {
        Expr *value = NULL, *condition = latch_for(cutter, partial, &value);
        if (condition && value)
            add_latch(cutter, condition, partial, value);
    }
    FOR_EACH (Store, store, cutter->effects.stores)
        add_store(cutter, store);
}

/* Streams are computed along the row, in the graph's own number of lanes. */
static void measure_streams(Cutter *cutter)
{
    Graph *graph = cutter->graph;
    Stmt *streams = stmt_block(cutter->ir);
    FOR_EACH (Value, value, graph_values(graph, SOURCE_STREAM))
        stmt_append(streams, stmt_declare(value->variable, value_expr(value)));
    Lanes lanes = {.axes = 1, .counters = {cutter->recurrence->column}};
    cutter->obstacle = vector_obstacle(cutter->ir, streams, &lanes);
    if (!cutter->obstacle)
        graph->widest = MAX(graph->widest, widest_lane(vectorize(cutter->ir, streams, &lanes)));
    FOR_EACH (Flow, flow, graph->flows)
        graph->widest = MAX(graph->widest, flow->held->type->bytes);
    if (graph->values->len > MAX_OPERATIONS ||
        streams->statements->len + graph_values(graph, SOURCE_TABLE)->len + graph_flows(graph, FLOW_STORE)->len >
            MAX_STREAMS)
        cutter->obstacle = "its body is too large";
}

/* `b[j - 1]` under a condition needs none where the cell to the left has loaded its own `b[j]`. */
static void find_nearby_loads(Cutter *cutter)
{
    const Recurrence *recurrence = cutter->recurrence;
    CellEffects everywhere = cell_effects(cutter->ir, recurrence->cell);
    if (everywhere.obstacle)
        return;
    Variable *counters[] = {recurrence->row, recurrence->column};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, everywhere.certain);
    for (Expr *load; g_hash_table_iter_next(&iterator, (void **)&load, NULL);)
        for (int axis = 0; axis < 2 && load->kind == EXPR_ACCESS && may_be_computed_late(cutter, load); axis++)
            for (int offset = -recurrence->before[axis]; offset <= recurrence->after[axis]; offset++) {
                Expr *neighbour = expr_plus(expr_variable(counters[axis]), offset);
                g_hash_table_add(cutter->nearby, with_tidy_subscripts(expr_replace(load, counters[axis], neighbour)));
            }
}

Graph *cell_graph(Ir *ir, const Stage *stage, const char **obstacle)
{
    const Recurrence *recurrence = stage->recurrence;
    Cutter cutter = {ir,
                     recurrence,
                     cell_effects(ir, recurrence->interior),
                     graph_new(ir, type_integer(ir, 4, true)),
                     ir_table(ir),
                     expr_table(ir),
                     expr_table(ir),
                     NULL};
    cutter.obstacle = cutter.effects.obstacle;
    FOR_EACH (Carried, carried, recurrence->across)
        g_hash_table_add(cutter.flowing, carried->value);
    FOR_EACH (Carried, carried, recurrence->down)
        g_hash_table_add(cutter.flowing, carried->value);
    FOR_EACH (Variable, partial, stage->reductions->partials)
        g_hash_table_add(cutter.flowing, partial);
    if (!cutter.obstacle && recurrence->interior != recurrence->cell)
        find_nearby_loads(&cutter);
    if (!cutter.obstacle)
        add_flows(&cutter, stage->reductions);
    if (!cutter.obstacle)
        measure_streams(&cutter);
    *obstacle = cutter.obstacle;
    return cutter.obstacle ? NULL : cutter.graph;
}
