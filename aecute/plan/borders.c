/* The first rows and columns of a recurrence: what they read from outside the band, and the tests that find them. */
#include "aecute/ir/lazy.h"
#include "aecute/ir/walk.h"
#include "aecute/model/affine.h"
#include "aecute/model/bounds.h"
#include "aecute/model/symbols.h"
#include "aecute/passes/passes.h"
#include "aecute/plan/regions.h"
#include "aecute/plan/sweep.h"

/* Finds the condition under which a cell evaluates an access. */
typedef struct {
    const Sweep *sweep;
    const Expr *access;
    bool ahead; /* it does no harm to load the element, so what data decides is left out */
    bool failed;
} Tracer;

static bool can_repeat(const Tracer *tracer, const Expr *expanded)
{
    const Sweep *sweep = tracer->sweep;
    Effects *effects = sweep->model->effects;
    Expr *corner = sweep_at(sweep, (Expr *)expanded, sweep->first[ROWS], sweep->first[COLUMNS]);
    FOR_EACH_PART (part, expanded)
        FOR_EACH (Channel, channel, sweep->channels)
            if (part->kind == EXPR_ACCESS && meets_rows_above(sweep, channel, part))
                return false;
    return !expr_uses_any(corner, effects->changed) && effects_is_stable(effects, expanded) &&
           !expr_contains(expanded, EXPR_CHECKED) && !(tracer->ahead && expr_may_trap(expanded));
}

static Expr *has_outcome(Tracer *tracer, Expr *condition, bool outcome)
{
    Expr *expanded = effects_expand(tracer->sweep->model->effects, condition), **operands = expanded->operands;
    if (can_repeat(tracer, expanded))
        return outcome ? expanded : expr_not(expanded);
    tracer->failed |= !tracer->ahead;
    if (expanded->kind == EXPR_UNARY)
        return has_outcome(tracer, operands[0], !outcome);
    if (!expr_is_binary(expanded, OP_AND) && !expr_is_binary(expanded, OP_OR))
        return expr_bool(tracer->sweep->ir, true);
    return expr_binary((expanded->op == OP_AND) == outcome ? OP_AND : OP_OR, has_outcome(tracer, operands[0], outcome),
                       has_outcome(tracer, operands[1], outcome));
}

static Expr *either(Expr *one, Expr *other)
{
    return expr_is_integer(other, true) ? other : expr_equal(one, other) ? one : expr_or(one, other);
}

static Expr *through_branch(Tracer *tracer, Expr *condition, Expr *then, Expr *otherwise)
{
    if (expr_equal(then, otherwise))
        return then;
    then = expr_is_integer(then, false) ? then : expr_and(has_outcome(tracer, condition, true), then);
    return expr_is_integer(otherwise, false) ? then
                                             : either(then, expr_and(has_outcome(tracer, condition, false), otherwise));
}

static Expr *reach_in_expr(Tracer *tracer, Expr *expr)
{
    Expr *never = expr_bool(tracer->sweep->ir, false);
    Expr *reach = expr_bool(tracer->sweep->ir, expr_equal(expr, tracer->access));
    for (int i = 0; i < expr->count && !expr_is_integer(reach, true); i++) {
        Expr *guard = operand_guard(expr, i), *inner = reach_in_expr(tracer, expr->operands[i]);
        if (guard && expr->kind == EXPR_SELECT)
            return either(reach, through_branch(tracer, guard, inner, reach_in_expr(tracer, expr->operands[2])));
        reach = either(reach, guard ? through_branch(tracer, guard, inner, never) : inner);
    }
    return reach;
}

/* Whether a condition cannot have this outcome without evaluating the access. */
static bool has_reached(const Tracer *tracer, Expr *condition, bool outcome)
{
    if (condition->kind == EXPR_UNARY)
        return has_reached(tracer, condition->operands[0], !outcome);
    if (expr_is_binary(condition, outcome ? OP_AND : OP_OR))
        return has_reached(tracer, condition->operands[0], outcome) ||
               has_reached(tracer, condition->operands[1], outcome);
    Tracer trial = *tracer;
    return expr_is_integer(reach_in_expr(&trial, condition), true);
}

static Expr *reach_in_block(Tracer *tracer, const Stmt *block)
{
    Ir *ir = tracer->sweep->ir;
    Expr *reach = expr_bool(ir, false);
    FOR_EACH (Stmt, stmt, block->statements) {
        FOR_EACH_SLOT (slot, stmt)
            reach = either(reach, reach_in_expr(tracer, *slot));
        if (expr_is_integer(reach, true))
            break;
        if (stmt->kind == STMT_IF) {
            Expr *arms[2];
            for (int outcome = 0; outcome < 2; outcome++)
                arms[outcome] = has_reached(tracer, stmt->value, outcome)
                                    ? expr_bool(ir, false)
                                    : reach_in_block(tracer, outcome ? stmt->body : stmt->otherwise);
            reach = either(reach, through_branch(tracer, stmt->value, arms[true], arms[false]));
        } else if (stmt->body && !expr_is_integer(reach_in_block(tracer, stmt->body), false)) {
            tracer->failed = true;
        }
    }
    return reach;
}

/* Whether an element that a cell may not load lies between the start of an array and the one that the cell stores. */
static bool lies_within(const Sweep *sweep, const Channel *channel, const Read *read)
{
    const Access *access = read->access;
    Expr *indices[MAX_RANK] = {0};
    access_indices(access->expr, indices);
    FOR_EACH (Read, same, channel->reads)
        for (int d = 0; expr_equal(same->access->expr, access->expr) && d < access->array->rank; d++)
            if (!is_never_negative(sweep->model, indices[d], &same->access->site))
                return false;
    for (int axis = ROWS; axis <= COLUMNS; axis++)
        if (read->distance[axis] && channel->slope[axis] < 0)
            return false;
    return expr_equal(access->expr->operands[0], channel->own->operands[0]);
}

/* As a condition on the counters and on what no cell changes; NULL if it cannot be said. */
static Expr *cells_reaching(const Sweep *sweep, const Channel *channel, const Read *read)
{
    Tracer tracer = {sweep, read->access->expr, lies_within(sweep, channel, read), false};
    Expr *reach = reach_in_block(&tracer, sweep->parts[PART_CELL]);
    return tracer.failed || !expr_is_small(reach) ? NULL : reach;
}

Expr *border_value(const Sweep *sweep, const Channel *channel, int axis, const int back[2])
{
    const Type *type = channel->own->type;
    Expr *value = expr_convert(type, expr_index(sweep->ir, 0));
    FOR_EACH (Read, read, channel->reads) {
        const int *distance = read->distance;
        bool needs_it = axis == ROWS ? distance[ROWS] >= back[ROWS]
                                     : distance[ROWS] == back[ROWS] && distance[COLUMNS] >= back[COLUMNS];
        if (!needs_it || sweep_part(sweep, read->access) != PART_CELL)
            continue;
        Expr *reached = cells_reaching(sweep, channel, read), *cell[2], *within = expr_bool(sweep->ir, true);
        for (int other = ROWS; other <= COLUMNS; other++) {
            int ahead = distance[other] - back[other];
            cell[other] = expr_plus(other == axis ? sweep->first[other] : sweep->counters[other], ahead);
            if (ahead)
                within = expr_and(within, expr_binary(OP_LESS, cell[other], sweep->end[other]));
        }
        if (!reached)
            return NULL;
        reached = expr_and(within, sweep_at(sweep, reached, cell[ROWS], cell[COLUMNS]));
        if (expr_is_integer(reached, false))
            continue;
        Expr *load =
            sweep_at(sweep, effects_expand(sweep->model->effects, read->access->expr), cell[ROWS], cell[COLUMNS]);
        load = after_turns(sweep, load, distance[ROWS] - back[ROWS]);
        value = value->kind == EXPR_ACCESS ? value : expr_select(reached, load, value);
    }
    return value;
}

typedef struct {
    Model *model;
    Site site;
    int settled;
} Settler;

static Expr *settle_condition(Expr *expr, void *context)
{
    Settler *settler = context;
    Model *model = settler->model;
    bool is_test = expr->kind == EXPR_CONVERT || (expr->kind == EXPR_BINARY && op_is_comparison(expr->op));
    if (expr->type->kind != TYPE_BOOL || !is_test)
        return expr;
    Expr *expanded = effects_expand(model->effects, expr);
    if (expr_contains(expanded, EXPR_ACCESS) || expr_uses_any(expanded, model->effects->assigned) ||
        expr_uses_any(expanded, model->effects->definitions) || !names_counter(model, expanded))
        return expr;
    for (int outcome = 0; outcome < 2; outcome++) {
        bool exact = true;
        model_renew_budget(model);
        isl_set *where = affine_condition(model, expr, outcome, &settler->site, false, &exact);
        if (set_is_empty(set_with_ranges(model, isl_set_intersect(where, isl_set_copy(settler->site.domain))))) {
            settler->settled++;
            return expr_bool(model->ir, !outcome);
        }
    }
    return expr;
}

/* Returns how many tests the margins settle. */
static int settle_within_margins(Model *model, const Loop *columns, Recurrence *recurrence)
{
    Settler settler = {model, columns->body, 0};
    Expr *within = expr_bool(model->ir, true);
    for (const Loop *loop = columns; loop; loop = loop->outer) {
        int axis = loop->depth - 1;
        Expr *counter = loop->counter->expr;
        within = expr_and(
            within, expr_binary(OP_GREATER_EQUAL, counter, expr_plus(loop->stmt->value, recurrence->before[axis])));
        within =
            expr_and(within, expr_binary(OP_LESS, counter, expr_plus(loop->stmt->limit, -recurrence->after[axis])));
    }
    bool exact = true;
    model_renew_budget(model);
    isl_set *domain = affine_condition(model, within, true, &columns->body, false, &exact);
    settler.site.domain = model_keep(model, isl_set_intersect(domain, isl_set_copy(columns->body.domain)));
    recurrence->interior = stmt_duplicate(model->ir, recurrence->cell);
    /* A band too narrow to have an interior would settle every test. */
    if (!set_is_empty(isl_set_copy(settler.site.domain)))
        stmt_rewrite(recurrence->interior, settle_condition, &settler);
    return settler.settled;
}

void find_interior(Model *model, const Loop *columns, Recurrence *recurrence)
{
    int *margins[] = {&recurrence->after[COLUMNS], &recurrence->after[ROWS], &recurrence->before[COLUMNS],
                      &recurrence->before[ROWS]};
    for (size_t i = 0; i < G_N_ELEMENTS(margins); i++)
        *margins[i] = 1;
    int most = settle_within_margins(model, columns, recurrence);
    for (size_t i = 0; i < G_N_ELEMENTS(margins); i++) {
        *margins[i] = 0;
        *margins[i] = most && settle_within_margins(model, columns, recurrence) < most;
    }
    if (!settle_within_margins(model, columns, recurrence)) {
        recurrence->interior = recurrence->cell;
        return;
    }
    tidy(model->ir, recurrence->interior);
    drop_dead_code(model->ir, recurrence->interior, NULL);
}
