/* Builds the 16-bit graph of a cell, and the guard under which it gives the same results. */
#include "backends/common/wavefront_narrow.h"

#include "aecute/ir/walk.h"
#include "backends/common/wavefront_ranges.h"

typedef enum {
    HELD_PLAIN, /* as it is; also the masks */
    HELD_LEVEL,
    /* A level, or else what a partial started as, saturated. No level reaches either end of the 16 bits, so such a
     * value compares rightly with any of them. */
    HELD_LOOSE,
} Holding;

typedef struct Term Term;
struct Term {
    Holding holding;
    const Type *type;
    Expr *uniform; /* the value, if all cells have the same */
    Expr *narrow;
    Range range;         /* for the others than plain ones, known only in the second pass */
    Range drift;         /* of a level: how far it may lie beyond the range of those that enter the cell */
    const Flow *partial; /* whose start a loose value may be */
    const Value *value;
    Term *operands[3];
};

typedef struct {
    Ir *ir;
    const Graph *wide;
    Narrowed *result;
    const Type *half;
    Expr *base;
    GHashTable *terms; /* by the wide variables */
    GPtrArray *levels; /* Term: those that are not plain, operands first */
    Range plain;       /* of all that is held as it is */
    Range entering;    /* of the levels that enter the block, and of the plain values that become levels */
    Range drift;       /* of the levels that leave a cell */
    bool failed;
} Narrower;

static Term *new_term(Narrower *narrower, Term description)
{
    Term *term = ir_copy(narrower->ir, &description, sizeof description);
    if (term->holding != HELD_PLAIN)
        g_ptr_array_add(narrower->levels, term);
    return term;
}

static Expr *add(Narrower *narrower, Source source, const char *name, Expr *expr)
{
    const Type *type = source == SOURCE_OPERATION ? expr->type : narrower->half;
    if (expr && expr->kind == EXPR_INTEGER && source != SOURCE_FLOW)
        return expr_convert(type, expr);
    return expr_variable(graph_add(narrower->result->graph, source, variable_new(type, name), expr)->variable);
}

static void require(Narrower *narrower, Expr *condition)
{
    narrower->result->fits = expr_and(narrower->result->fits, condition);
}

static void widen_range(Narrower *narrower, Range *range, const char *name, Range more)
{
    *range = range_named(narrower->result->guard, name, range_hull(*range, more));
}

static Range scanned(Narrower *narrower, Source along, const Value *value)
{
    const Type *type = value->variable->type->bytes < 4 ? type_integer(narrower->ir, 4, true) : value->variable->type;
    Scan *scan = IR_NEW(narrower->ir, Scan, along, expr_convert(type, value_expr(value)),
                        variable_new(type, ir_format(narrower->ir, "least_%s", value->variable->name)),
                        variable_new(type, ir_format(narrower->ir, "greatest_%s", value->variable->name)));
    g_ptr_array_add(narrower->result->scans, scan);
    return range_between(expr_variable(scan->low), expr_variable(scan->high));
}

static Term *uniform_term(Narrower *narrower, Expr *uniform)
{
    return new_term(narrower, (Term){HELD_PLAIN, uniform->type, uniform, .range = range_between(uniform, uniform)});
}

static Term *term_of(Narrower *narrower, Expr *operand)
{
    return operand->kind == EXPR_VARIABLE ? g_hash_table_lookup(narrower->terms, operand->variable)
                                          : uniform_term(narrower, operand);
}

/* A uniform value must fit only if it is used as it is. */
static Term *as_plain(Narrower *narrower, Term *term)
{
    narrower->failed |= term->holding != HELD_PLAIN;
    if (term->narrow)
        return term;
    term->narrow =
        term->type->kind == TYPE_BOOL ? term->uniform : add(narrower, SOURCE_UNIFORM, "amount", term->uniform);
    widen_range(narrower, &narrower->plain, "plain", term->range);
    return term;
}

/* These wrap, and so are exact for all that fits. */
static Expr *moved(const Narrower *narrower, Op op, const Type *type, Expr *value)
{
    const Type *bits = type_integer(narrower->ir, MAX(value->type->bytes, type->bytes), false);
    return expr_convert(type, expr_binary(op, expr_convert(bits, value), expr_convert(bits, narrower->base)));
}

static Expr *saturated(const Narrower *narrower, Expr *value)
{
    Expr *distance = expr_subtract(range_between(value, value).low, narrower->base);
    distance = expr_binary(OP_MAX, distance, expr_index(narrower->ir, INT16_MIN));
    return expr_convert(narrower->half, expr_binary(OP_MIN, distance, expr_index(narrower->ir, INT16_MAX)));
}

/* A uniform value may lie beyond the levels on a side where it makes no difference how far. */
static Term *as_level(Narrower *narrower, Term *term, bool may_be_below, bool may_be_above)
{
    Ir *ir = narrower->ir;
    if (term->holding != HELD_PLAIN)
        return term;
    bool below = term->uniform && may_be_below, above = term->uniform && may_be_above;
    Range none = range_empty(ir);
    widen_range(narrower, &narrower->entering, "entering",
                (Range){below ? none.low : term->range.low, above ? none.high : term->range.high});
    Expr *narrow = term->uniform
                       ? add(narrower, SOURCE_UNIFORM, "level", saturated(narrower, term->uniform))
                       : add(narrower, SOURCE_OPERATION, "level",
                             expr_subtract(term->narrow, add(narrower, SOURCE_UNIFORM, "base", narrower->base)));
    Range drift = range_constant(ir, below ? -RANGE_LIMIT : 0, above ? RANGE_LIMIT : 0);
    return IR_NEW(ir, Term, HELD_LEVEL, term->type, .narrow = narrow, .range = term->range, .drift = drift);
}

/* The last two operands are compared, or one of them is the result. */
static void join_as_levels(Narrower *narrower, const Expr *expr, Term **operands)
{
    Term **pair = operands + expr->count - 2;
    bool compares = expr->type->kind == TYPE_BOOL;
    bool both_loose = pair[0]->holding == HELD_LOOSE && pair[1]->holding == HELD_LOOSE;
    narrower->failed |= both_loose && (compares || pair[0]->partial != pair[1]->partial);
    int level = pair[0]->holding == HELD_PLAIN;
    bool is_bounded = pair[level]->holding == HELD_LEVEL;
    pair[!level] = as_level(narrower, pair[!level], is_bounded && (compares || expr_is_binary(expr, OP_MAX)),
                            is_bounded && (compares || expr_is_binary(expr, OP_MIN)));
}

/* Brings the operands to the holding that the operation needs. Returns that of its result. */
static Holding prepare_operands(Narrower *narrower, const Expr *expr, Term **operands)
{
    int levels = 0;
    bool is_loose = false;
    for (int i = 0; i < expr->count; i++) {
        levels += operands[i]->holding != HELD_PLAIN;
        is_loose |= operands[i]->holding == HELD_LOOSE;
    }
    bool chooses = expr->kind == EXPR_SELECT || expr_is_binary(expr, OP_MIN) || expr_is_binary(expr, OP_MAX);
    bool joins = levels && (chooses || (expr->kind == EXPR_BINARY && op_is_comparison(expr->op)));
    if (joins)
        join_as_levels(narrower, expr, operands);
    for (int i = 0; i < expr->count; i++)
        if (operands[i]->holding == HELD_PLAIN)
            as_plain(narrower, operands[i]);
    bool moves = levels == 1 && !is_loose &&
                 (expr_is_binary(expr, OP_ADD) || (expr_is_binary(expr, OP_SUBTRACT) && operands[0]->holding));
    bool keeps = expr->kind == EXPR_CONVERT && expr->type->kind == TYPE_INTEGER &&
                 (!is_loose || type_contains(expr->type, operands[0]->partial->held->type));
    narrower->failed |= !range_is_known(expr) || (levels && !joins && !moves && !keeps);
    return !levels || expr->type->kind == TYPE_BOOL ? HELD_PLAIN : is_loose ? HELD_LOOSE : HELD_LEVEL;
}

/* From the operands' ranges, or from the drifts of those that are levels. */
static Range derived_range(Narrower *narrower, const Term *term, bool of_drift)
{
    const Expr *expr = term->value->expr;
    Range ranges[3], all = range_empty(narrower->ir);
    for (int i = 0; i < expr->count; i++) {
        ranges[i] = of_drift && term->operands[i]->holding ? term->operands[i]->drift : term->operands[i]->range;
        all = term->operands[i]->holding ? range_hull(all, ranges[i]) : all;
    }
    const char *name = ir_format(narrower->ir, of_drift ? "%s_drift" : "%s", term->value->variable->name);
    return range_named(narrower->result->guard, name, term->holding == HELD_LOOSE ? all : range_after(expr, ranges));
}

static Term *operation_term(Narrower *narrower, const Value *value)
{
    Expr *expr = value->expr, node = *expr, *narrow[3] = {NULL};
    Term term = {.type = expr->type, .value = value, .range = range_constant(narrower->ir, 0, 1)};
    for (int i = 0; i < expr->count; i++)
        term.operands[i] = term_of(narrower, expr->operands[i]);
    term.holding = prepare_operands(narrower, expr, term.operands);
    if (narrower->failed)
        return NULL;
    for (int i = 0; i < expr->count; i++) {
        narrow[i] = term.operands[i]->narrow;
        term.partial = term.holding && term.operands[i]->partial ? term.operands[i]->partial : term.partial;
    }
    node.type = expr->type->kind == TYPE_BOOL ? expr->type : narrower->half;
    node.operands = narrow;
    Expr *result = expr->kind == EXPR_CONVERT ? expr_convert(node.type, narrow[0]) : expr_node(node);
    term.narrow = result->count ? add(narrower, SOURCE_OPERATION, value->variable->name, result) : result;
    if (term.holding == HELD_LEVEL) {
        term.drift = derived_range(narrower, &term, true);
    } else if (term.holding == HELD_PLAIN && expr->type->kind != TYPE_BOOL) {
        term.range = derived_range(narrower, &term, false);
        widen_range(narrower, &narrower->plain, "plain", term.range);
        if (!type_contains(expr->type, narrower->half))
            require(narrower, range_within(term.range, range_of_type(expr->type)));
    }
    return new_term(narrower, term);
}

static Term *flow_term(Narrower *narrower, const Flow *flow)
{
    const Value *in = flow->in;
    Term term = {HELD_PLAIN, in->variable->type, .range = range_constant(narrower->ir, 0, 0), .value = in};
    Expr *first = value_expr(in);
    term.drift = term.range;
    if (flow->kind == FLOW_PARTIAL) {
        term.holding = HELD_LOOSE;
        term.partial = flow;
        first = saturated(narrower, first);
    } else if (flow->kind != FLOW_LATCH) {
        term.holding = HELD_LEVEL;
        widen_range(narrower, &narrower->entering, "entering",
                    scanned(narrower, flow->kind == FLOW_ACROSS ? SOURCE_ROW : SOURCE_COLUMN, in));
        first = moved(narrower, OP_SUBTRACT, narrower->half, first);
    }
    term.narrow = add(narrower, SOURCE_FLOW, in->variable->name, first);
    return new_term(narrower, term);
}

/* Other streams would need wider lanes to be computed, or have no range that is known ahead. */
static bool is_matrix_of_bytes(const Expr *stream)
{
    bool is_direct = stream->kind == EXPR_ACCESS && stream->type->bytes == 1;
    for (int i = 0; i < stream->count; i++)
        is_direct = is_direct && !expr_may_trap(stream->operands[i]);
    return is_direct;
}

static Term *value_term(Narrower *narrower, const Value *value)
{
    const Type *type = value->variable->type;
    if (value->source == SOURCE_OPERATION)
        return operation_term(narrower, value);
    if (value->source == SOURCE_UNIFORM)
        return uniform_term(narrower, stmt_let(narrower->result->guard, value->variable->name, value_expr(value)));
    FOR_EACH (Flow, flow, narrower->wide->flows)
        if (flow->in == value)
            return flow_term(narrower, flow);
    narrower->failed |= value->source == SOURCE_STREAM && !is_matrix_of_bytes(value->expr);
    Range range = value->source == SOURCE_STEP     ? range_constant(narrower->ir, 0, 0)
                  : value->source == SOURCE_STREAM ? range_of_type(type)
                                                   : scanned(narrower, value->source, value);
    widen_range(narrower, &narrower->plain, "plain", range);
    Expr *narrow = add(narrower, value->source, value->variable->name, value->expr ? value_expr(value) : NULL);
    return new_term(narrower, (Term){HELD_PLAIN, type, .narrow = narrow, .range = range});
}

static void add_flow(Narrower *narrower, const Flow *flow)
{
    bool is_level = flow->kind != FLOW_LATCH && flow->kind != FLOW_STORE;
    Term *out = term_of(narrower, flow->out);
    out = is_level ? as_level(narrower, out, false, false) : out->holding ? out : as_plain(narrower, out);
    narrower->failed |=
        (out->partial && out->partial != flow) || (flow->kind == FLOW_STORE && flow->held->type->bytes > 2);
    if (flow->kind == FLOW_ACROSS || flow->kind == FLOW_DOWN)
        widen_range(narrower, &narrower->drift, "drift", out->drift);

    Flow *narrow = IR_NEW(narrower->ir, Flow, flow->kind, NULL, out->narrow, variable_new(narrower->half, "held"),
                          stmt_block(narrower->ir));
    FOR_EACH (Value, value, narrower->result->graph->values)
        if (flow->in && expr_is_variable(term_of(narrower, expr_variable(flow->in->variable))->narrow, value->variable))
            narrow->in = value;
    Expr *held = expr_variable(narrow->held);
    Expr *result =
        out->holding ? moved(narrower, OP_ADD, flow->held->type, held) : expr_convert(flow->held->type, held);
    if (out->partial)
        result = expr_select(expr_binary(OP_EQUAL, held, value_expr(narrow->in)), value_expr(flow->in), result);
    stmt_append(narrow->leave, stmt_declare(flow->held, result));
    stmt_extend(narrow->leave, flow->leave);
    g_ptr_array_add(narrower->result->graph->flows, narrow);
}

/* Now that the drift of a cell is known, bounds every level of the block. */
static void finish_guard(Narrower *narrower, Expr *depth)
{
    Ir *ir = narrower->ir;
    Stmt *guard = narrower->result->guard;
    Range drift =
        range_intersection(narrower->drift, range_constant(ir, -RANGE_LIMIT / INT16_MAX, RANGE_LIMIT / INT16_MAX));
    Range travel = {expr_multiply(drift.low, depth), expr_multiply(drift.high, depth)};
    Range carried = range_named(guard, "carried", range_sum(narrower->entering, travel)), all = carried;
    const Type *word = type_integer(ir, 4, true);
    FOR_EACH (Term, term, narrower->levels) {
        bool is_roomy = type_contains(term->type, word);
        if (term->value->source == SOURCE_FLOW) {
            Range clipped = is_roomy ? carried : range_intersection(carried, range_of_type(term->type));
            term->range = term->partial ? range_empty(ir) : range_named(guard, term->value->variable->name, clipped);
            continue;
        }
        term->range = derived_range(narrower, term, false);
        widen_range(narrower, &all, "levels", term->range);
        if (!is_roomy)
            require(narrower, range_within(term->range, range_of_type(term->type)));
    }
    require(narrower, range_within(all, range_of_type(word)));
    require(narrower, range_within(narrower->plain, range_of_type(narrower->half)));
    Expr *span = stmt_let(guard, "span", expr_subtract(all.high, all.low));
    require(narrower, expr_binary(OP_LESS, span, expr_index(ir, UINT16_MAX - 2)));
    stmt_append(guard, stmt_declare(narrower->base->variable,
                                    expr_add(all.low, expr_binary(OP_DIVIDE, span, expr_index(ir, 2)))));
}

Narrowed *narrow_graph(Ir *ir, const Graph *wide, Expr *depth)
{
    FOR_EACH (Value, value, wide->values)
        if (!type_is_integral(value->variable->type))
            return NULL;
    const Type *half = type_integer(ir, 2, true);
    Graph *graph = graph_new(ir, half);
    graph->keys = wide->keys;
    graph->origin = wide->origin;
    Narrowed *result = IR_NEW(ir, Narrowed, graph, ir_list(ir), stmt_block(ir), expr_bool(ir, true));
    Narrower narrower = {ir,
                         wide,
                         result,
                         half,
                         expr_variable(variable_new(type_index(ir), "base")),
                         ir_table(ir),
                         ir_list(ir),
                         range_constant(ir, 0, 0),
                         range_empty(ir),
                         range_constant(ir, 0, 0),
                         false};
    FOR_EACH (Value, value, wide->values)
        if (!narrower.failed)
            g_hash_table_insert(narrower.terms, value->variable, value_term(&narrower, value));
    FOR_EACH (Flow, flow, wide->flows)
        if (!narrower.failed)
            add_flow(&narrower, flow);
    if (narrower.failed)
        return NULL;
    finish_guard(&narrower, depth);
    return result;
}
