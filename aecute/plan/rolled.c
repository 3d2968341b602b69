/* Makes a recurrence the core of a draft, as a perfect nest, and takes the stage's tile apart again. */
#include "aecute/ir/walk.h"
#include "aecute/model/scalars.h"
#include "aecute/passes/passes.h"
#include "aecute/plan/sweep.h"

/* The body of the perfect nest. recurrence_of_tile relies on the order of its statements. */
static Stmt *cell_between_edges(const Sweep *sweep, const Recurrence *recurrence)
{
    Ir *ir = sweep->ir;
    Stmt *body = declare_carried(ir, recurrence, COLUMNS);
    stmt_extend(body, declare_carried(ir, recurrence, ROWS));
    for (int axis = COLUMNS; axis >= ROWS; axis--)
        stmt_extend(body, fetch_carried(ir, recurrence, axis,
                                        expr_binary(OP_EQUAL, sweep->counters[axis], sweep->first[axis])));
    stmt_extend(body, recurrence->cell);
    for (int axis = COLUMNS; axis >= ROWS; axis--)
        stmt_extend(body,
                    deliver_carried(ir, recurrence, axis,
                                    expr_binary(OP_EQUAL, sweep->counters[axis], expr_plus(sweep->end[axis], -1))));
    return body;
}

static bool only_accesses_through(const Stmt *code, const Variable *pointer)
{
    int bases = 0;
    FOR_EACH_EXPR (expr, code)
        bases += expr->kind == EXPR_ACCESS && expr_is_variable(expr->operands[0], pointer);
    return bases == stmt_reads(code, pointer);
}

static bool has_effects(Ir *ir, const Stmt *part)
{
    return effects_of(ir, part, part)->stores->len || stmt_assigned_variables(ir, part)->len;
}

/* With a parallel loop right inside, running the rows in order costs less than a wavefront. The draft's own model
 * cannot tell two swapped rows apart. */
static bool is_serial(Draft *draft, const Sweep *sweep)
{
    if (!sweep->swapped->len && stmt_is_empty(sweep->toggles))
        return why_in_order(draft, draft->model->loops->pdata[1]);
    Draft apart = *draft;
    apart.model = sweep->model;
    return why_in_order(&apart, sweep->loops[COLUMNS]);
}

/* So the rows are a sequence, and not a few passes over one long row. */
static bool loads_for_each_row(const Sweep *sweep)
{
    FOR_EACH (Access, access, sweep->model->accesses) {
        const Expr *load = effects_expand(sweep->model->effects, access->expr);
        if (sweep_part(sweep, access) == PART_CELL && expr_uses(load, sweep->counters[ROWS]->variable) &&
            !expr_uses(load, sweep->counters[COLUMNS]->variable))
            return true;
    }
    return false;
}

/* Though a row's cells are parallel, integers that move along diagonals, as in the longest common substring, are best
 * kept in the registers of a wavefront, unless a matrix of them has to be stored anyway. */
static bool is_score_along_diagonals(const Sweep *sweep, const GPtrArray *unstored)
{
    bool has_diagonal = false;
    FOR_EACH (Channel, channel, sweep->channels)
        FOR_EACH (Read, read, channel->reads) {
            const Expr *access = read->access->expr;
            bool stores_matrix = read->access->writes &&
                                 MIN(channel->dimension[ROWS], channel->dimension[COLUMNS]) >= 0 &&
                                 !list_has(unstored, GINT_TO_POINTER(access->layout->origin));
            if (stores_matrix || !type_is_integral(access->type))
                return false;
            has_diagonal |= read->distance[ROWS] && read->distance[COLUMNS];
        }
    return has_diagonal && loads_for_each_row(sweep);
}

static void replace_core(Draft *draft, const Sweep *sweep, Stmt *body)
{
    Ir *ir = sweep->ir;
    Stmt *loops[2];
    for (int axis = COLUMNS; axis >= ROWS; axis--) {
        loops[axis] = ir_copy(ir, sweep->loops[axis]->stmt, sizeof(Stmt));
        loops[axis]->body = body;
        body = stmt_as_block(ir, loops[axis]);
    }
    /* The reasons are the source's, not those of the edges. */
    FOR_EACH (Loop, loop, draft->model->loops)
        for (int axis = ROWS; axis <= COLUMNS; axis++)
            if (loop->stmt->variable == loops[axis]->variable)
                loops[axis]->reason = why_in_order(draft, loop);
    draft->core = body;
    draft->model = model_build(draft->planner->isl, ir, body, draft->planner->assumptions, false);
    draft->rank = 2;
    for (int axis = ROWS; axis <= COLUMNS; axis++) {
        draft->band[axis] = model_loop(draft->model, loops[axis]);
        draft->carries[axis] = true;
    }
}

bool draft_recurrence(Draft *draft)
{
    Ir *ir = draft->planner->ir;
    Sweep *sweep = sweep_of(draft);
    GPtrArray *unstored = ir_list(ir);
    Recurrence *recurrence = sweep && find_channels(sweep) ? roll_sweep(sweep, unstored) : NULL;
    if (!recurrence)
        return false;
    FOR_EACH (Variable, pointer, sweep->swapped)
        if (!only_accesses_through(sweep->core, pointer))
            return false;
    Stmt *parts[] = {recurrence->enter_column, recurrence->leave_column, recurrence->enter_row, recurrence->cell,
                     recurrence->leave_row};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        resolve_turns(sweep, parts[i],
                      i == 0   ? sweep->first[ROWS]
                      : i == 1 ? expr_plus(sweep->end[ROWS], -1)
                               : sweep->counters[ROWS],
                      unstored);
        if (parts[i] == recurrence->enter_row)
            settle_first_turns(parts[i], recurrence->row);
        tidy(ir, parts[i]);
        drop_dead_code(ir, parts[i], NULL);
        tidy(ir, parts[i]);
    }
    Stmt *body = cell_between_edges(sweep, recurrence);
    if (carried_scalar(classify_scalars(ir, body)) ||
        !(is_serial(draft, sweep) || is_score_along_diagonals(sweep, unstored)))
        return false;
    bool rows_work = sweep->swapped->len || sweep->copies->len || sweep->fills ||
                     has_effects(ir, sweep->parts[PART_PROLOGUE]) || has_effects(ir, sweep->parts[PART_EPILOGUE]);
    draft->rolled = IR_NEW(ir, Rolled, sweep, recurrence, unstored,
                           rows_work ? expr_binary(OP_LESS_EQUAL, sweep->end[COLUMNS], sweep->first[COLUMNS]) : NULL);
    if (sweep->swapped->len || !stmt_is_empty(sweep->toggles))
        g_ptr_array_insert(draft->finish->statements, 0, final_turns(sweep));
    stmt_extend(draft->setup, sweep->setup);
    replace_core(draft, sweep, body);
    return true;
}

static bool is_unstored(const Stmt *stmt, void *origins)
{
    return stmt->target && stmt->target->kind == EXPR_ACCESS &&
           list_has(origins, GINT_TO_POINTER(stmt->target->layout->origin));
}

void drop_unstored(const Rolled *rolled, Stmt *tile)
{
    FOR_EACH_STMT (stmt, tile)
        if (is_unstored(stmt, rolled->unstored))
            ((Array *)stmt->target->layout->array)->scratch = true;
    stmt_remove(tile, is_unstored, rolled->unstored);
}

static Stmt *next_statement(GPtrArray *statements)
{
    return g_ptr_array_remove_index(statements, 0);
}

static GPtrArray *carried_by(Ir *ir, const Stmt *loads)
{
    GPtrArray *carried = ir_list(ir);
    FOR_EACH (Stmt, load, loads->statements) {
        g_ptr_array_add(carried, IR_NEW(ir, Carried, load->target->variable, load->value));
        ((Array *)load->value->layout->array)->temporary = true;
    }
    return carried;
}

Recurrence *recurrence_of_tile(const Draft *draft, const Stmt *body, guint written)
{
    Ir *ir = draft->planner->ir;
    Recurrence *recurrence = ir_copy(ir, draft->rolled->recurrence, sizeof *recurrence);
    guint across = recurrence->across->len, down = recurrence->down->len;
    recurrence->cell = stmt_duplicate(ir, body);
    GPtrArray *statements = recurrence->cell->statements;
    recurrence->leave_column = ((Stmt *)g_ptr_array_remove_index(statements, --written))->body;
    g_ptr_array_remove_range(statements, written -= down, down);
    recurrence->leave_row = ((Stmt *)g_ptr_array_remove_index(statements, --written))->body;
    g_ptr_array_remove_range(statements, written - across, across);
    g_ptr_array_remove_range(statements, 0, across + down);
    const Stmt *row = next_statement(statements), *column = next_statement(statements);
    recurrence->enter_row = row->body;
    recurrence->enter_column = column->body;
    recurrence->across = carried_by(ir, row->otherwise);
    recurrence->down = carried_by(ir, column->otherwise);
    /* The stores that nobody needs have left empty branches. */
    if (draft->rolled->unstored->len)
        for (Stmt **part = (Stmt *[]){recurrence->cell, recurrence->leave_column, NULL}; *part; part++)
            tidy(ir, *part);
    /* A result of the row notes the cell that it came from. */
    stmt_replace(recurrence->leave_row, recurrence->column, expr_plus(draft->band[COLUMNS]->stmt->limit, -1));
    find_interior(draft->model, draft->band[COLUMNS], recurrence);
    return recurrence;
}
