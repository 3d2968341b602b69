/* What the loads of a recurrence find of the fills before it, and whether anything else could see those. */
#include "aecute/ir/walk.h"
#include "aecute/model/affine.h"
#include "aecute/model/dependences.h"
#include "aecute/model/symbols.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/fills.h"
#include "aecute/plan/regions.h"
#include "aecute/plan/sweep.h"

/* What one store of a fill has left in an element, where all of `conditions` hold. */
typedef struct {
    Expr *value;
    GPtrArray *conditions;
} Filled;

typedef struct {
    Model *model;
    const Sweep *sweep;
    const Access *load;
    Stmt *setup;
} Reader;

static const Access *access_at(const Model *model, guint order)
{
    return model->accesses->pdata[order];
}

/* Finds the turn of a fill's loop at which subscript `stored` is `wanted`. */
static bool solve(const Loop *loop, Expr *stored, Expr *wanted, GHashTable *turns)
{
    Variable *counter = loop->stmt->variable;
    const Expr *slope = expr_slope(stored, counter);
    if (!slope || slope->kind != EXPR_INTEGER || ABS(slope->integer) != 1)
        return false;
    Expr *distance = expr_subtract(wanted, expr_replace(stored, counter, expr_index(slope->type->ir, 0)));
    return g_hash_table_insert(turns, counter, expr_collected(expr_multiply((Expr *)slope, distance)));
}

static bool is_closed(const Model *model, const Expr *expr)
{
    FOR_EACH_PART (part, expr)
        if (part->kind == EXPR_VARIABLE && g_hash_table_contains(model->effects->changed, part->variable)) {
            bool counts = false;
            FOR_EACH (Loop, loop, model->loops)
                counts |= loop->stmt->variable == part->variable;
            if (!counts)
                return false;
        }
    return !expr_may_trap(expr);
}

/* False unless each of the fill's counters has a subscript to itself. */
static bool find_filled(const Model *model, const Access *fill, Expr *load, Filled *filled)
{
    Effects *effects = model->effects;
    Expr *stored[MAX_RANK] = {0}, *wanted[MAX_RANK] = {0};
    access_indices(effects_expand(effects, fill->expr), stored);
    access_indices(effects_expand(effects, load), wanted);
    GHashTable *turns = ir_table(model->ir);
    GPtrArray *conditions = ir_list(model->ir);
    for (int d = 0; d < MAX_RANK && stored[d]; d++) {
        int counters = 0;
        for (const Loop *loop = fill->site.loop; loop; loop = loop->outer)
            if (expr_uses(stored[d], loop->stmt->variable) && (counters++ || !solve(loop, stored[d], wanted[d], turns)))
                return false;
        if (!counters)
            g_ptr_array_add(conditions, expr_binary(OP_EQUAL, wanted[d], stored[d]));
    }
    for (const Loop *loop = fill->site.loop; loop; loop = loop->outer) {
        Expr *turn = g_hash_table_lookup(turns, loop->stmt->variable);
        if (!turn)
            return false;
        g_ptr_array_add(conditions, expr_binary(OP_GREATER_EQUAL, turn, loop->stmt->value));
        g_ptr_array_add(conditions, expr_binary(OP_LESS, turn, loop->stmt->limit));
    }
    *filled = (Filled){expr_substitute(effects_expand(effects, fill->site.stmt->value), turns), ir_list(model->ir)};
    bool closed = is_closed(model, filled->value);
    FOR_EACH (Expr, condition, conditions) {
        Expr *expanded = expr_substitute(effects_expand(effects, condition), turns);
        g_ptr_array_add(filled->conditions, expanded);
        closed = closed && is_closed(model, expanded);
    }
    return closed;
}

/* At least the part of the site in which a condition has this outcome. The arena owns it. */
static isl_set *where(Model *model, const Site *site, Expr *condition, bool outcome)
{
    bool exact = true;
    model_renew_budget(model);
    isl_set *set = affine_condition(model, condition, outcome, site, true, &exact);
    return model_keep(model, set_with_ranges(model, isl_set_intersect(set, isl_set_copy(site->domain))));
}

static bool never(Model *model, const Site *site, Expr *condition, bool outcome)
{
    return set_is_empty(isl_set_copy(where(model, site, condition, outcome)));
}

/* That inequalities hold all over the band, as tests of its corners; NULL if they are of another kind, or never do. */
static Expr *over_the_band(const Reader *reader, const GPtrArray *conditions)
{
    const Sweep *sweep = reader->sweep;
    Expr *holds = expr_bool(sweep->ir, true);
    FOR_EACH (Expr, condition, conditions) {
        if (!expr_is_binary(condition, OP_LESS) && !expr_is_binary(condition, OP_GREATER_EQUAL))
            return NULL;
        Expr *slack = expr_subtract(condition->operands[0], condition->operands[1]), *worst[2];
        for (int axis = ROWS; axis <= COLUMNS; axis++) {
            const Expr *slope = expr_slope(slack, sweep->counters[axis]->variable);
            if (!slope || slope->kind != EXPR_INTEGER)
                return NULL;
            bool worsens = (slope->integer > 0) == (condition->op == OP_LESS);
            worst[axis] = worsens ? expr_plus(sweep->end[axis], -1) : sweep->first[axis];
        }
        holds = expr_and(holds, sweep_at(sweep, condition, worst[ROWS], worst[COLUMNS]));
    }
    return never(reader->model, &reader->load->site, holds, true) ? NULL : holds;
}

/* What the load finds within `site`, of the fills' first `count` stores; NULL if it may find something else. */
static Expr *value_among(const Reader *reader, Site site, guint count)
{
    Model *model = reader->model;
    const Access *load = reader->load;
    if (!count)
        return NULL;
    const Access *fill = access_at(model, count - 1);
    if (!effects_may_meet(model->effects, fill->expr, load->expr))
        return value_among(reader, site, count - 1);
    Filled filled;
    if (fill->array != load->array || !find_filled(model, fill, load->expr, &filled))
        return NULL;
    Expr *hits = expr_bool(model->ir, true);
    FOR_EACH (Expr, condition, filled.conditions)
        if (never(model, &site, condition, false))
            g_ptr_array_remove(filled.conditions, condition);
        else
            hits = expr_and(hits, condition);
    if (expr_is_integer(hits, true))
        return filled.value;
    bool misses = never(model, &site, hits, true);
    site.domain = where(model, &site, hits, false);
    Expr *earlier = value_among(reader, site, count - 1);
    Expr *covers = earlier || misses ? NULL : over_the_band(reader, filled.conditions);
    if (covers) {
        stmt_append(reader->setup, stmt_require(covers, "a fill does not cover the border"));
        return filled.value;
    }
    return !earlier || misses || expr_equal(earlier, filled.value) ? earlier : expr_select(hits, filled.value, earlier);
}

/* Whether `store` may have changed an element by the time that `access` uses it. */
static bool may_precede(Model *model, const Access *store, const Access *access)
{
    model_renew_budget(model);
    return store->writes && effects_may_meet(model->effects, store->expr, access->expr) &&
           (store->array != access->array || !set_is_empty(precedes_on_element(model, store, access, 1)));
}

static Expr *value_of_load(const Reader *reader, const Loop *nest)
{
    Model *model = reader->model;
    const Access *load = reader->load;
    for (guint i = nest->first_access; i < nest->end_access; i++)
        if (may_precede(model, access_at(model, i), load))
            return NULL;
    return value_among(reader, load->site, nest->first_access);
}

static const Channel *channel_of(const Sweep *sweep, const Expr *access)
{
    FOR_EACH (Channel, channel, sweep->channels)
        for (int back = 0; back < channel->turns; back++)
            if (expr_equal(access_shape(access), access_shape(back ? channel->above[back] : channel->own)))
                return channel;
    return NULL;
}

GHashTable *filled_values(Model *model, const Loop *nest, const Rolled *rolled, Stmt *setup)
{
    for (guint later = 0; later < nest->first_access; later++) {
        const Access *fill = access_at(model, later);
        if (!fill->writes || !channel_of(rolled->sweep, fill->expr))
            return NULL;
        /* Of two stores to an element, the later in the text must be the later to run. */
        for (guint earlier = 0; earlier < later; earlier++)
            if (may_precede(model, fill, access_at(model, earlier)))
                return NULL;
    }
    GHashTable *values = expr_table(model->ir), *refused = expr_table(model->ir);
    for (guint i = nest->first_access; i < nest->end_access; i++) {
        const Access *access = access_at(model, i);
        if (access->writes || g_hash_table_contains(refused, access->expr))
            continue;
        Expr *value = value_of_load(&(Reader){model, rolled->sweep, access, setup}, nest),
             *known = g_hash_table_lookup(values, access->expr);
        if (value && (!known || expr_equal(known, value))) {
            g_hash_table_insert(values, access->expr, value);
        } else {
            g_hash_table_remove(values, access->expr);
            g_hash_table_add(refused, access->expr);
        }
    }
    return values;
}

Expr *has_enough_cells(const Rolled *rolled)
{
    const Sweep *sweep = rolled->sweep;
    int turns = 1;
    FOR_EACH (Channel, channel, sweep->channels)
        turns = MAX(turns, channel->copied ? 1 : channel->turns);
    return expr_and(expr_binary(OP_LESS_EQUAL, expr_plus(sweep->first[ROWS], turns), sweep->end[ROWS]),
                    expr_binary(OP_LESS, sweep->first[COLUMNS], sweep->end[COLUMNS]));
}

/* Where the rest of the kernel, or its caller, may read the element that a fill stores. */
static Expr *is_wanted(const Sweep *sweep, const Access *fill)
{
    const Channel *channel = channel_of(sweep, fill->expr);
    if (channel->needs & ~NEEDS_CORNER)
        return expr_bool(sweep->ir, true);
    if (!channel->needs || channel->turns == 1)
        return expr_bool(sweep->ir, false);
    Expr *stored[MAX_RANK], *last[MAX_RANK];
    access_indices(fill->expr, stored);
    access_indices(sweep_at(sweep, channel->own, NULL, expr_plus(sweep->end[COLUMNS], -1)), last);
    return expr_binary(OP_EQUAL, stored[channel->dimension[COLUMNS]], last[channel->dimension[COLUMNS]]);
}

static bool is_overwritten(Model *model, const Loop *nest, const Access *fill, Expr *when)
{
    isl_set *left =
        isl_set_intersect_params(isl_set_copy(fill->cells), isl_set_copy(where(model, &fill->site, when, true)));
    left = set_projected(left, 1, true);
    for (guint i = nest->first_access; i < nest->end_access; i++) {
        const Access *store = access_at(model, i);
        model_renew_budget(model);
        if (store->writes && store->array == fill->array && store->site.doubt < 0 && store->data_depth < 0)
            left = isl_set_subtract(left, set_projected(isl_set_copy(store->cells), 1, true));
    }
    return set_is_empty(left);
}

bool fills_are_dead(Model *model, const Loop *nest, const Rolled *rolled, GHashTable *values, bool repeats)
{
    for (guint f = 0; f < nest->first_access; f++) {
        const Access *fill = access_at(model, f);
        for (guint i = nest->first_access; i < nest->end_access; i++) {
            const Access *load = access_at(model, i);
            if (!load->writes && !g_hash_table_contains(values, load->expr) && may_precede(model, fill, load))
                return false;
        }
        Expr *wanted = repeats ? expr_bool(model->ir, true) : is_wanted(rolled->sweep, fill);
        if (!is_overwritten(model, nest, fill, expr_and(has_enough_cells(rolled), wanted)))
            return false;
    }
    return true;
}
