/* The first rows and columns of a recurrence: what they read from outside the band, and the tests that find them. */
#include "aecute/ir/walk.h"
#include "aecute/model/affine.h"
#include "aecute/model/bounds.h"
#include "aecute/model/symbols.h"
#include "aecute/passes/passes.h"
#include "aecute/plan/regions.h"
#include "aecute/plan/sweep.h"

/* The cells in which an access may be reached, as a condition on the counters; NULL if that cannot be said. */
static Expr *cells_reaching(const Sweep *sweep, const Access *access)
{
    Model *model = sweep->model;
    isl_set *band = sweep->loops[COLUMNS]->body.domain;
    if (access->site.domain == band)
        return expr_bool(sweep->ir, true);
    model_renew_budget(model);
    Interval interval;
    isl_set *cells = set_projected(isl_set_copy(access->site.domain), COLUMNS + 2, false);
    isl_set *zero = model_keep(model, isl_set_intersect_params(isl_set_from_pw_aff(constant_value(model, 0)), cells));
    return set_interval(model, zero, 0, band, &interval) && !interval.loose ? interval.nonempty : NULL;
}

static bool expr_reaches_row(const Expr *expr, const Expr *row)
{
    if (expr->kind == EXPR_SELECT)
        return expr_reaches_row(expr->operands[0], row) ||
               (expr_reaches_row(expr->operands[1], row) && expr_reaches_row(expr->operands[2], row));
    if (expr->kind == EXPR_ACCESS && expr_equal(expr->operands[0], row))
        return true;
    int evaluated = expr_is_binary(expr, OP_AND) || expr_is_binary(expr, OP_OR) ? 1 : expr->count;
    for (int i = 0; i < evaluated; i++)
        if (expr_reaches_row(expr->operands[i], row))
            return true;
    return false;
}

/* Whether every path through the block loads through this pointer. */
static bool reaches_row(const Stmt *block, const Expr *row)
{
    FOR_EACH (Stmt, stmt, block->statements)
        if ((stmt->value && expr_reaches_row(stmt->value, row)) ||
            (stmt->kind == STMT_IF && reaches_row(stmt->body, row) && reaches_row(stmt->otherwise, row)))
            return true;
    return false;
}

/* Data may decide against a load. Its element exists all the same if it lies between the start of an array, or of a
 * table's row, that the cell uses anyway and the place of the cell itself. */
static bool may_load_ahead(const Sweep *sweep, const Channel *channel, const Read *read)
{
    const Access *access = read->access;
    FOR_EACH (Read, other, channel->reads)
        if (other->access->site.doubt < 0 && expr_equal(other->access->expr, access->expr) &&
            isl_set_is_subset(access->site.domain, other->access->site.domain) == isl_bool_true)
            return true;
    Expr *indices[MAX_RANK] = {0};
    access_indices(access->expr, indices);
    for (int d = 0; d < access->array->rank; d++)
        if (!is_never_negative(sweep->model, indices[d], &access->site))
            return false;
    for (int axis = ROWS; axis <= COLUMNS; axis++)
        if (read->distance[axis] && channel->slope[axis] < 0)
            return false;
    const Expr *row = access->expr->operands[0];
    return (channel->exists && expr_equal(row, channel->own->operands[0])) || reaches_row(sweep->parts[PART_CELL], row);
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
        Expr *reached = cells_reaching(sweep, read->access), *cell[2], *within = expr_bool(sweep->ir, true);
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
        if (!may_load_ahead(sweep, channel, read))
            return NULL;
        Expr *load = sweep_at(sweep, effects_expand(sweep->model->effects, read->access->expr), cell[ROWS], cell[COLUMNS]);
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
        within = expr_and(within, expr_binary(OP_GREATER_EQUAL, counter, expr_plus(loop->stmt->value, recurrence->before[axis])));
        within = expr_and(within, expr_binary(OP_LESS, counter, expr_plus(loop->stmt->limit, -recurrence->after[axis])));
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
