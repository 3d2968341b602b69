/* Finds the cell that stored each element which a sweep's cells load. */
#include "aecute/ir/walk.h"
#include "aecute/model/dependences.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/regions.h"
#include "aecute/plan/sweep.h"

typedef enum { MATCH_NEVER, MATCH_AT_DISTANCE, MATCH_UNKNOWN } Match;

/* In terms of the counters; NULL if a subscript depends on more that changes. */
static Expr *in_counters(const Sweep *sweep, const Access *access)
{
    Expr *expanded = sweep_closed_form(sweep, access->expr), *indices[MAX_RANK] = {0};
    if (expanded)
        access_indices(expanded, indices);
    for (int d = 0; d < MAX_RANK && indices[d]; d++)
        if (expr_may_trap(indices[d]))
            return NULL;
    return expanded;
}

static Expr *rows_back(const Sweep *sweep, Expr *expr, int rows)
{
    return sweep_at(sweep, expr, expr_plus(sweep->counters[ROWS], -rows), NULL);
}

/* After how many rows an index such as `i % 3` has its value again, having had a new one in each; or 0. */
static int period_of(const Sweep *sweep, Expr *index)
{
    for (int rows = 1; rows <= FARTHEST_READ; rows++)
        if (!holds_in_rows(sweep, OP_NOT_EQUAL, index, rows_back(sweep, index, rows), rows))
            return rows > 1 && holds_in_rows(sweep, OP_EQUAL, index, rows_back(sweep, index, rows), rows) ? rows : 0;
    return 0;
}

static bool assign_dimension(const Sweep *sweep, Channel *channel, int d, Expr *index)
{
    bool follows[2] = {expr_uses(index, sweep->counters[ROWS]->variable),
                       expr_uses(index, sweep->counters[COLUMNS]->variable)};
    if (follows[ROWS] == follows[COLUMNS])
        return !follows[ROWS];
    int axis = follows[ROWS] ? ROWS : COLUMNS;
    if (channel->dimension[axis] >= 0 || (axis == ROWS && channel->parity >= 0))
        return false;
    const Expr *slope = expr_slope(index, sweep->counters[axis]->variable);
    if (slope && slope->kind == EXPR_INTEGER && slope->integer) {
        channel->dimension[axis] = d;
        channel->slope[axis] = slope->integer;
        return true;
    }
    channel->parity = d;
    channel->turns = axis == ROWS ? period_of(sweep, index) : 0;
    return channel->turns;
}

static Channel *new_channel(const Sweep *sweep, Expr *own)
{
    Channel *channel = IR_NEW(sweep->ir, Channel, .own = own, .turns = 1, .dimension = {-1, -1}, .parity = -1,
                              .reads = ir_list(sweep->ir), .needs = NEEDS_ALL);
    Expr *indices[MAX_RANK] = {0};
    access_indices(own, indices);
    for (int d = 0; d < MAX_RANK && indices[d]; d++)
        if (!assign_dimension(sweep, channel, d, indices[d]))
            return NULL;
    int pointers = turns_of(sweep, own);
    if (pointers > 1 && channel->parity >= 0)
        return NULL;
    channel->turns *= pointers;
    for (int back = 1; back < pointers; back++)
        channel->above[back] = after_turns(sweep, own, pointers - back);
    if (channel->turns > 1)
        return channel->dimension[ROWS] < 0 && channel->dimension[COLUMNS] >= 0 ? channel : NULL;
    return channel->dimension[ROWS] >= 0 || channel->dimension[COLUMNS] >= 0 ? channel : NULL;
}

/* How far `access` lies before `pattern`, which is the channel's `own` or one `above` at some cell. With `any_row`, the
 * subscript that follows the rows is left out. */
static Match match(const Sweep *sweep, const Channel *channel, const Expr *pattern, const Expr *access, bool any_row,
                   int distance[2])
{
    distance[ROWS] = distance[COLUMNS] = 0;
    if (!expr_equal(access_shape(pattern), access_shape(access)))
        return effects_may_meet(sweep->model->effects, pattern, access) ? MATCH_UNKNOWN : MATCH_NEVER;
    Expr *expected[MAX_RANK] = {0}, *found[MAX_RANK] = {0};
    access_indices(pattern, expected);
    access_indices(access, found);
    Match result = MATCH_AT_DISTANCE;
    for (int d = 0; d < MAX_RANK && expected[d]; d++) {
        int axis = d == channel->dimension[ROWS] ? ROWS : d == channel->dimension[COLUMNS] ? COLUMNS : -1;
        const Expr *gap = expr_collected(expr_subtract(expected[d], found[d]));
        if (expr_is_integer(gap, 0) || (any_row && (axis == ROWS || d == channel->parity)))
            continue;
        if (d == channel->parity) {
            result = holds_in_rows(sweep, OP_EQUAL, expected[d], found[d], 0) ? result : MATCH_UNKNOWN;
        } else if (gap->kind != EXPR_INTEGER || ABS(gap->integer) > INT16_MAX) {
            result = MATCH_UNKNOWN;
        } else if (axis < 0 || gap->integer % channel->slope[axis]) {
            return MATCH_NEVER;
        } else {
            distance[axis] = (int)(gap->integer / channel->slope[axis]);
        }
    }
    return result;
}

static bool add_store(Sweep *sweep, const Access *store)
{
    Expr *own = in_counters(sweep, store);
    if (!own)
        return false;
    FOR_EACH (Channel, channel, sweep->channels) {
        int distance[2];
        Match found = match(sweep, channel, channel->own, own, false, distance);
        if (found != MATCH_NEVER)
            return found == MATCH_AT_DISTANCE && !distance[ROWS] && !distance[COLUMNS];
    }
    Channel *channel = new_channel(sweep, own);
    if (channel)
        g_ptr_array_add(sweep->channels, channel);
    return channel;
}

static Expr *with_index(const Expr *access, int dimension, Expr *index)
{
    Place place = place_of(access);
    int before = place.base->kind == EXPR_ACCESS ? access_subscripts(place.base, (Subscript[MAX_RANK]){0}) : 0;
    if (dimension < before)
        place.base = with_index(place.base, dimension, index);
    else
        place.subscripts[dimension - before].index = index;
    return expr_access(access->type, &place);
}

/* Where the row `back` before lies, as in `h[(i - 1) % 2][j]` beside a store to `h[i % 2][j]`: as the cells write it,
 * if they do. */
static Expr *find_row_above(const Sweep *sweep, const Channel *channel, int back)
{
    Expr *nearer = back > 1 ? channel->above[back - 1] : channel->own;
    Expr *own[MAX_RANK], *next[MAX_RANK], *other[MAX_RANK];
    access_indices(channel->own, own);
    access_indices(nearer, next);
    int d = channel->parity;
    FOR_EACH (Access, access, sweep->model->accesses) {
        const Expr *load = sweep_part(sweep, access) == PART_CELL ? in_counters(sweep, access) : NULL;
        if (!load || !expr_equal(access_shape(load), access_shape(channel->own)))
            continue;
        access_indices(load, other);
        if (!expr_uses(other[d], sweep->counters[COLUMNS]->variable) &&
            holds_in_rows(sweep, OP_NOT_EQUAL, other[d], own[d], 0) &&
            holds_in_rows(sweep, OP_EQUAL, other[d], rows_back(sweep, next[d], 1), 1))
            return with_index(channel->own, d, other[d]);
    }
    return rows_back(sweep, nearer, 1);
}

/* The copy must take the row as the cells left it, and a few elements before it. */
static bool add_copy(Sweep *sweep, const Stmt *loop, const Stmt *copy)
{
    Expr *column = sweep->counters[COLUMNS];
    Expr *shift = expr_collected(expr_subtract(loop->limit, sweep->end[COLUMNS]));
    const Expr *before = expr_collected(expr_subtract(expr_add(sweep->first[COLUMNS], shift), loop->value));
    if (before->kind != EXPR_INTEGER || before->integer < 0 || before->integer > FARTHEST_READ)
        return false;
    Expr *source = expr_replace(copy->value, loop->variable, expr_add(column, shift)),
         *target = sweep_at(sweep, expr_replace(copy->target, loop->variable, expr_add(column, shift)), NULL, NULL);
    const Channel *shape = new_channel(sweep, target);
    FOR_EACH (Channel, channel, sweep->channels) {
        int distance[2];
        if (match(sweep, channel, channel->own, source, false, distance) != MATCH_AT_DISTANCE || distance[COLUMNS])
            continue;
        if (!shape || shape->turns > 1 || channel->turns > 1 ||
            MAX(shape->dimension[ROWS], channel->dimension[ROWS]) >= 0 ||
            shape->dimension[COLUMNS] != channel->dimension[COLUMNS] ||
            shape->slope[COLUMNS] != channel->slope[COLUMNS] ||
            expr_uses_any(sweep_at(sweep, target, NULL, shift), sweep->model->effects->changed))
            return false;
        channel->turns = 2;
        channel->above[1] = target;
        channel->copied = true;
        for (int64_t back = before->integer; back > 0; back--) {
            Expr *at = expr_plus(sweep->first[COLUMNS], -back);
            stmt_append(sweep->border_copies,
                        stmt_assign(sweep_at(sweep, target, NULL, at), sweep_at(sweep, source, NULL, at)));
        }
        return true;
    }
    return false;
}

static bool never_matches(const Sweep *sweep, const Channel *channel, const Expr *pattern, const Expr *access)
{
    return match(sweep, channel, pattern, access, false, (int[2]){0}) == MATCH_NEVER;
}

/* Nothing but its own swap or copy may fill a row above. */
static bool is_row_above_apart(const Sweep *sweep, const Channel *channel, const Expr *above)
{
    FOR_EACH (Channel, other, sweep->channels) {
        if (!never_matches(sweep, other, other->own, above))
            return false;
        for (int back = 1; other != channel && back < other->turns; back++)
            if (!never_matches(sweep, other, other->above[back], above))
                return false;
    }
    return true;
}

bool meets_rows_above(const Sweep *sweep, const Channel *channel, const Expr *access)
{
    for (int back = 1; back < channel->turns; back++)
        if (effects_may_meet(sweep->model->effects, channel->above[back], access))
            return true;
    return false;
}

static bool concerns(const Sweep *sweep, const Channel *channel, const Access *access)
{
    return effects_may_meet(sweep->model->effects, channel->own, access->expr) ||
           meets_rows_above(sweep, channel, access->expr);
}

/* Against the channel's element at `column`, in this row or else one above. */
static Match locate(const Sweep *sweep, const Channel *channel, Expr *access, Expr *column, bool any_row,
                    int distance[2])
{
    Match found = match(sweep, channel, sweep_at(sweep, channel->own, NULL, column), access, any_row, distance);
    for (int back = 1; found != MATCH_AT_DISTANCE && back < channel->turns; back++) {
        Expr *pattern = sweep_at(sweep, channel->above[back], NULL, column);
        Match above = match(sweep, channel, pattern, access, any_row, distance);
        distance[ROWS] = back;
        found = above == MATCH_NEVER ? found : above;
    }
    return found;
}

typedef enum { USE_IN_MEMORY, USE_RENAMED, USE_IMPOSSIBLE } Use;

static Use add_read(Channel *channel, const Access *access, const int distance[2])
{
    if (MIN(distance[ROWS], distance[COLUMNS]) < 0 || MAX(distance[ROWS], distance[COLUMNS]) > FARTHEST_READ)
        return USE_IMPOSSIBLE;
    g_ptr_array_add(channel->reads, IR_NEW(access->expr->type->ir, Read, access, {distance[ROWS], distance[COLUMNS]}));
    return USE_RENAMED;
}

static Use judge_use(const Sweep *sweep, Channel *channel, const Access *access)
{
    Expr *expr = in_counters(sweep, access);
    if (!expr)
        return USE_IMPOSSIBLE;
    Part part = sweep_part(sweep, access);
    bool of_row = channel->dimension[COLUMNS] < 0, in_border = part == PART_PROLOGUE && !of_row;
    Expr *column = part == PART_CELL ? NULL : part == PART_PROLOGUE ? sweep->first[COLUMNS] : sweep->end[COLUMNS];
    int distance[2];
    Match found = locate(sweep, channel, expr, column, in_border, distance);
    if (found != MATCH_AT_DISTANCE)
        return found == MATCH_NEVER ? USE_IN_MEMORY : USE_IMPOSSIBLE;
    if (of_row)
        return distance[ROWS] ? USE_IMPOSSIBLE : add_read(channel, access, distance);
    if (in_border)
        return distance[COLUMNS] > 0 ? USE_IN_MEMORY : USE_IMPOSSIBLE;
    if (part == PART_EPILOGUE && (access->writes || distance[ROWS] || distance[COLUMNS] != 1))
        return USE_IMPOSSIBLE;
    bool is_ahead = MAX(distance[ROWS], distance[COLUMNS]) <= 0 && MIN(distance[ROWS], distance[COLUMNS]) < 0;
    return is_ahead && channel->dimension[ROWS] >= 0 && !sweep->fills ? USE_IN_MEMORY
                                                                      : add_read(channel, access, distance);
}

/* Appends to `in_memory` the accesses that stay as they are. */
static bool judge_uses(const Sweep *sweep, GPtrArray *in_memory)
{
    FOR_EACH (Access, access, sweep->model->accesses) {
        Use use = USE_IN_MEMORY;
        bool takes_turns = turns_of(sweep, access->expr) > 1;
        FOR_EACH (Channel, channel, sweep->channels)
            if (use == USE_IN_MEMORY && !access->array->local && concerns(sweep, channel, access)) {
                use = judge_use(sweep, channel, access);
                takes_turns |= channel->turns > 1;
            }
        /* The model does not see the swaps and copies, so it cannot tell what else such an access meets. */
        if (use == USE_IMPOSSIBLE ||
            (use == USE_IN_MEMORY && takes_turns && sweep_part(sweep, access) != PART_PROLOGUE))
            return false;
        if (use == USE_IN_MEMORY && !access->array->local)
            g_ptr_array_add(in_memory, access);
    }
    return true;
}

static bool are_parts_apart(const Sweep *sweep, const GPtrArray *in_memory)
{
    FOR_EACH (Access, store, in_memory)
        for (guint i = 0; store->writes && i < in_memory->len; i++) {
            const Access *other = in_memory->pdata[i];
            if (sweep_part(sweep, store) == sweep_part(sweep, other) ||
                !effects_may_meet(sweep->model->effects, store->expr, other->expr))
                continue;
            model_renew_budget(sweep->model);
            if (store->array != other->array || !set_is_empty(same_element(store, other, 1)))
                return false;
        }
    return true;
}

static Expr *as_bit(Expr *condition)
{
    Ir *ir = condition->type->ir;
    return expr_select(condition, expr_index(ir, 1), expr_index(ir, 0));
}

static bool pickers_alternate(const Sweep *sweep)
{
    Expr *picker = sweep->picker;
    FOR_EACH (Expr, other, sweep->other_pickers)
        if (!holds_in_rows(sweep, OP_EQUAL, as_bit(other), as_bit(picker), 0))
            return false;
    /* A flag that each row negates, whatever it starts as. */
    if (picker->kind == EXPR_SELECT && expr_equal(picker->operands[1], expr_not(picker->operands[2])) &&
        !expr_uses(picker->operands[2], sweep->counters[ROWS]->variable))
        picker = picker->operands[0];
    return period_of(sweep, as_bit(picker)) == 2;
}

bool find_channels(Sweep *sweep)
{
    Ir *ir = sweep->ir;
    if (sweep->picker && !pickers_alternate(sweep))
        return false;
    FOR_EACH (Access, access, sweep->model->accesses)
        if (access->writes && !access->array->local && sweep_part(sweep, access) == PART_CELL &&
            !add_store(sweep, access))
            return false;
    FOR_EACH (Stmt, loop, sweep->copies)
        FOR_EACH (Stmt, copy, loop->body->statements)
            if (!add_copy(sweep, loop, copy))
                return false;
    FOR_EACH (Channel, channel, sweep->channels)
        for (int back = 1; channel->parity >= 0 && back < channel->turns; back++)
            channel->above[back] = find_row_above(sweep, channel, back);
    FOR_EACH (Channel, channel, sweep->channels)
        for (int back = 1; channel->parity < 0 && back < channel->turns; back++)
            if (!is_row_above_apart(sweep, channel, channel->above[back]))
                return false;
    GPtrArray *in_memory = ir_list(ir);
    return judge_uses(sweep, in_memory) && are_parts_apart(sweep, in_memory);
}
