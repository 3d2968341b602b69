/* Turns what a sweep's cells hand on, in memory and in scalars, into the carried values of a recurrence. */
#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/model/scalars.h"
#include "aecute/passes/passes.h"
#include "aecute/plan/sweep.h"

enum { STEPS = FARTHEST_READ + 1 };

typedef struct {
    Ir *ir;
    const Sweep *sweep;
    Recurrence *recurrence;
    Stmt *parts[3];       /* copies of the sweep's */
    Stmt *before, *after; /* in the cell, around the user's statements */
    Stmt *row_loads, *row_stores;
    GPtrArray *unstored; /* origins */
} Roller;

/* The values of one channel: `at[r][c]` is the element that was stored r rows up and c columns back. */
typedef struct {
    Channel *channel;
    const char *name;
    Expr *at[STEPS][STEPS];
} History;

static Expr *last(const Sweep *sweep, int axis)
{
    return expr_plus(sweep->end[axis], -1);
}

Variable *carry(const Sweep *sweep, Recurrence *recurrence, int axis, Variable *value)
{
    Variable *base = variable_new(type_pointer(sweep->ir), ir_format(sweep->ir, "%s_edge", value->name));
    base->element = value->type;
    Expr *index = expr_subtract(sweep->counters[!axis], sweep->first[!axis]);
    g_ptr_array_add(axis == ROWS ? recurrence->down : recurrence->across,
                    IR_NEW(sweep->ir, Carried, value, expr_element(value->type, expr_variable(base), index)));
    return value;
}

/* Makes the values that lead up to it too. */
static Expr *history_at(Roller *roller, History *history, int rows, int columns)
{
    static const char *const places[2][2] = {{"", "_left"}, {"_above", "_diagonal"}};
    if (history->at[rows][columns])
        return history->at[rows][columns];
    if (rows || columns)
        history_at(roller, history, columns ? rows : rows - 1, columns ? columns - 1 : 0);
    Variable *value = variable_new(history->channel->own->type,
                                   ir_format(roller->ir, "%s%s", history->name, places[rows > 0][columns > 0]));
    if (rows || columns)
        carry(roller->sweep, roller->recurrence, columns ? COLUMNS : ROWS, value);
    return history->at[rows][columns] = expr_variable(value);
}

static Expr *look_up(Expr *expr, void *table)
{
    Expr *found = expr->kind == EXPR_ACCESS ? g_hash_table_lookup(table, expr) : NULL;
    return found ? found : expr;
}

static bool always_stores(const Stmt *block, GHashTable *targets)
{
    FOR_EACH (Stmt, stmt, block->statements)
        if ((stmt->kind == STMT_ASSIGN && g_hash_table_contains(targets, stmt->target)) ||
            (stmt->kind == STMT_IF && always_stores(stmt->body, targets) && always_stores(stmt->otherwise, targets)))
            return true;
    return false;
}

static bool is_own(const Read *read)
{
    return !read->distance[ROWS] && !read->distance[COLUMNS];
}

static bool certainly_exists(const Sweep *sweep, const Channel *channel)
{
    GHashTable *targets = expr_table(sweep->ir);
    FOR_EACH (Read, read, channel->reads) {
        const Site *site = &read->access->site;
        if (!is_own(read) || sweep_part(sweep, read->access) != PART_CELL)
            continue;
        if (site->doubt < 0 && site->domain == sweep->loops[COLUMNS]->body.domain)
            return true;
        g_hash_table_add(targets, read->access->expr);
    }
    return always_stores(sweep->parts[PART_CELL], targets);
}

/* With `keeps_stores`, each store to the element is made as well. */
static void rename_uses(Roller *roller, History *history, bool keeps_stores)
{
    Expr *now = history_at(roller, history, 0, 0);
    for (Part part = PART_PROLOGUE; part <= PART_EPILOGUE; part++) {
        GHashTable *values = expr_table(roller->ir);
        FOR_EACH (Read, read, history->channel->reads)
            if (sweep_part(roller->sweep, read->access) == part)
                g_hash_table_insert(values, read->access->expr,
                                    history_at(roller, history, read->distance[ROWS], read->distance[COLUMNS]));
        GHashTable *stores = ir_table(roller->ir);
        FOR_EACH_STMT (stmt, roller->parts[part])
            if (keeps_stores && stmt->target && g_hash_table_contains(values, stmt->target))
                g_hash_table_insert(stores, stmt, stmt->target);
        stmt_rewrite(roller->parts[part], look_up, values);
        FOR_EACH_STMT (stmt, roller->parts[part]) {
            Expr *target = g_hash_table_lookup(stores, stmt);
            if (!target)
                continue;
            Stmt *both = stmt_as_block(roller->ir, ir_copy(roller->ir, stmt, sizeof *stmt));
            stmt_append(both, stmt_assign(target, now));
            *stmt = *both;
        }
    }
}

/* Whether the cell may read, or leave, what its element held before. */
static bool needs_old_value(const Roller *roller, Expr *now, bool read_at_end)
{
    Stmt *cell = stmt_block(roller->ir);
    stmt_extend(cell, roller->parts[PART_CELL]);
    if (read_at_end)
        stmt_append(cell, stmt_evaluate(now));
    return g_hash_table_contains(exposed_variables(roller->ir, cell), now->variable);
}

static Expr *fresh(const Roller *roller, Expr *access)
{
    return sweep_at(roller->sweep, access, NULL, NULL);
}

/* An element that belongs to the row, such as `e[i]`, is one of the row's scalars. */
static void roll_row_element(Roller *roller, History *history)
{
    Expr *now = history_at(roller, history, 0, 0), *own = history->channel->own;
    rename_uses(roller, history, false);
    g_ptr_array_insert(roller->parts[PART_PROLOGUE]->statements, 0, stmt_declare(now->variable, fresh(roller, own)));
    stmt_append(roller->parts[PART_EPILOGUE], stmt_assign(fresh(roller, own), now));
}

static bool load_borders(Roller *roller, const History *history, bool reads_own_column)
{
    for (int rows = 0; rows < STEPS; rows++)
        for (int columns = !rows; columns < STEPS && history->at[rows][columns]; columns++) {
            Expr *value = reads_own_column && !columns ? fresh(roller, history->channel->own)
                                                       : border_value(roller->sweep, history->channel,
                                                                      columns ? COLUMNS : ROWS, (int[]){rows, columns});
            if (!value)
                return false;
            stmt_append(columns ? roller->row_loads : roller->recurrence->enter_column,
                        stmt_assign(history->at[rows][columns], value));
        }
    return true;
}

static void shift_history(Roller *roller, const History *history)
{
    for (int rows = STEPS; rows-- > 0;)
        for (int columns = STEPS; columns-- > 1;)
            if (history->at[rows][columns])
                stmt_append(roller->after, stmt_assign(history->at[rows][columns], history->at[rows][columns - 1]));
    for (int rows = STEPS; rows-- > 1;)
        if (history->at[rows][0])
            stmt_append(roller->after, stmt_assign(history->at[rows][0], history->at[rows - 1][0]));
}

/* A store that nobody needs stays until the arrays are measured: the guard must still know that it overlaps nothing. */
static void leave_unstored(Roller *roller, const Expr *target)
{
    g_ptr_array_add(roller->unstored, GINT_TO_POINTER(target->layout->origin));
}

static Expr *is_last(const Sweep *sweep, int axis)
{
    return expr_binary(OP_EQUAL, sweep->counters[axis], last(sweep, axis));
}

/* Into `access`, as far as the channel's `needs` go. */
static void store_last_row(Roller *roller, History *history, Expr *access)
{
    const Sweep *sweep = roller->sweep;
    unsigned needs = history->channel->needs;
    Stmt *leave = roller->recurrence->leave_column;
    Expr *target = sweep_at(sweep, access, last(sweep, ROWS), NULL), *value = history_at(roller, history, 1, 0);
    stmt_append(leave, stmt_assign(target, value));
    if (!(needs & (NEEDS_LAST_ROW | NEEDS_ALL)))
        leave_unstored(roller, target);
    if (needs == NEEDS_CORNER)
        stmt_append(leave, stmt_if(is_last(sweep, COLUMNS), stmt_assign(fresh(roller, target), value), NULL));
}

/* Of rows that take turns. The last row's cells store it, since no value passes down for so long. */
static void store_earlier_row(Roller *roller, History *history, int back)
{
    const Sweep *sweep = roller->sweep;
    const Channel *channel = history->channel;
    Expr *exists = expr_binary(OP_GREATER, sweep->counters[ROWS], expr_plus(sweep->first[ROWS], back - 1));
    Expr *is_due = expr_and(is_last(sweep, ROWS), exists), *target = fresh(roller, channel->above[back]);
    stmt_append(roller->before, stmt_if(is_due, stmt_assign(target, history_at(roller, history, back, 0)), NULL));
    if (channel->needs & NEEDS_ALL)
        return;
    leave_unstored(roller, target);
    if (channel->needs) {
        Expr *corner = sweep_at(sweep, target, NULL, last(sweep, COLUMNS));
        stmt_append(roller->row_stores,
                    stmt_if(is_due, stmt_assign(corner, history_at(roller, history, back, 1)), NULL));
    }
}

static bool roll_rolling_row(Roller *roller, History *history)
{
    Channel *channel = history->channel;
    Expr *now = history_at(roller, history, 0, 0), *above = history_at(roller, history, 1, 0);
    rename_uses(roller, history, false);
    bool reads_old = needs_old_value(roller, now, true);
    stmt_append(roller->before, stmt_declare(now->variable, reads_old ? above : NULL));
    channel->needs = later_needs(roller->sweep, channel, true);
    store_last_row(roller, history, channel->own);
    if (channel->copied)
        store_last_row(roller, history, channel->above[1]);
    for (int back = 1; !channel->copied && back < channel->turns; back++)
        store_earlier_row(roller, history, back);
    return !(reads_old && channel->turns > 1) && load_borders(roller, history, reads_old);
}

static bool loads_ahead(const Sweep *sweep, const Channel *channel)
{
    FOR_EACH (Access, access, sweep->model->accesses) {
        bool renamed = false;
        FOR_EACH (Read, read, channel->reads)
            renamed |= read->access == access;
        if (!renamed && sweep_part(sweep, access) == PART_CELL &&
            effects_may_meet(sweep->model->effects, access->expr, channel->own))
            return true;
    }
    return false;
}

static bool roll_matrix(Roller *roller, History *history)
{
    const Sweep *sweep = roller->sweep;
    Channel *channel = history->channel;
    Expr *now = history_at(roller, history, 0, 0);
    rename_uses(roller, history, true);
    bool reads_old = needs_old_value(roller, now, true);
    stmt_append(roller->before, stmt_declare(now->variable, reads_old ? fresh(roller, channel->own) : NULL));
    unsigned needs = channel->needs = later_needs(sweep, channel, reads_old || loads_ahead(sweep, channel));
    if (needs & NEEDS_ALL)
        return load_borders(roller, history, false);
    FOR_EACH (Read, read, channel->reads)
        if (read->access->writes)
            leave_unstored(roller, read->access->expr);
    if (needs & NEEDS_LAST_ROW || needs == NEEDS_CORNER)
        store_last_row(roller, history, channel->own);
    if (needs & NEEDS_LAST_COLUMN)
        stmt_append(roller->row_stores, stmt_assign(sweep_at(sweep, channel->own, NULL, last(sweep, COLUMNS)),
                                                    history_at(roller, history, 0, 1)));
    return load_borders(roller, history, false);
}

static bool is_only_stored(const Channel *channel)
{
    FOR_EACH (Read, read, channel->reads)
        if (!read->access->writes)
            return false;
    return true;
}

static bool roll_channel(Roller *roller, Channel *channel)
{
    bool is_matrix = MIN(channel->dimension[ROWS], channel->dimension[COLUMNS]) >= 0;
    if (is_matrix && is_only_stored(channel))
        return true;
    channel->exists = certainly_exists(roller->sweep, channel);
    if (!channel->exists)
        return false;
    History history = {.channel = channel, .name = describe_whole_array(roller->ir, describe_array(channel->own))};
    if (channel->dimension[COLUMNS] < 0)
        roll_row_element(roller, &history);
    else if (!(is_matrix ? roll_matrix(roller, &history) : roll_rolling_row(roller, &history)))
        return false;
    shift_history(roller, &history);
    return true;
}

/* What the prologue declares and a later part uses passes across. */
static void carry_row_scalars(Roller *roller)
{
    Stmt *later = stmt_block(roller->ir);
    stmt_extend(later, roller->parts[PART_CELL]);
    stmt_extend(later, roller->parts[PART_EPILOGUE]);
    const GPtrArray *used = stmt_free_variables(roller->ir, later);
    FOR_EACH (Stmt, stmt, roller->parts[PART_PROLOGUE]->statements)
        if (stmt->kind == STMT_DECLARE && list_has(used, stmt->variable)) {
            Expr *value = stmt->value ? stmt->value : expr_convert(stmt->variable->type, expr_index(roller->ir, 0));
            *stmt =
                *stmt_assign(expr_variable(carry(roller->sweep, roller->recurrence, COLUMNS, stmt->variable)), value);
        }
}

/* The parts may go to different shares of a reduction, whose ties are told apart only by their cells. */
static bool are_results_apart(const Sweep *sweep)
{
    const GPtrArray *outer = stmt_assigned_variables(sweep->ir, sweep->core), *assigned[3];
    for (Part part = PART_PROLOGUE; part <= PART_EPILOGUE; part++)
        assigned[part] = stmt_assigned_variables(sweep->ir, sweep->parts[part]);
    FOR_EACH (Variable, variable, outer)
        if (stmt_reads(sweep->parts[PART_PROLOGUE], variable) || list_has(assigned[PART_PROLOGUE], variable) ||
            (list_has(assigned[PART_CELL], variable) && list_has(assigned[PART_EPILOGUE], variable)))
            return false;
    return true;
}

static Stmt *joined(Ir *ir, const Stmt *first, const Stmt *second, const Stmt *third)
{
    Stmt *block = stmt_block(ir);
    stmt_extend(block, first);
    stmt_extend(block, second);
    if (third)
        stmt_extend(block, third);
    return block;
}

Recurrence *roll_sweep(const Sweep *sweep, GPtrArray *unstored)
{
    Ir *ir = sweep->ir;
    Recurrence *recurrence = IR_NEW(
        ir, Recurrence, .row = sweep->counters[ROWS]->variable, .column = sweep->counters[COLUMNS]->variable,
        .across = ir_list(ir), .down = ir_list(ir), .enter_column = stmt_block(ir), .leave_column = stmt_block(ir));
    Roller roller = {ir,      sweep, recurrence, {0}, stmt_block(ir), stmt_block(ir), stmt_block(ir), stmt_block(ir),
                     unstored};
    for (Part part = PART_PROLOGUE; part <= PART_EPILOGUE; part++)
        roller.parts[part] = stmt_duplicate(ir, sweep->parts[part]);
    if (!are_results_apart(sweep))
        return NULL;
    FOR_EACH (Channel, channel, sweep->channels)
        if (!roll_channel(&roller, channel))
            return NULL;
    carry_float_extremes(sweep, roller.parts, recurrence);
    carry_row_scalars(&roller);
    recurrence->enter_row = joined(ir, roller.parts[PART_PROLOGUE], roller.row_loads, sweep->border_copies);
    forward_row_starts(sweep, recurrence->enter_row);
    recurrence->cell = joined(ir, roller.before, roller.parts[PART_CELL], roller.after);
    recurrence->leave_row = joined(ir, roller.row_stores, roller.parts[PART_EPILOGUE], NULL);
    return recurrence;
}
