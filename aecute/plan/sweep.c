/* Takes a loop over rows apart: what precedes its cells, the cells, what follows them, and its swaps and copies. */
#include "aecute/plan/sweep.h"

#include "aecute/ir/walk.h"
#include "aecute/model/affine.h"
#include "aecute/model/symbols.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"

static bool is_plain_loop(const Stmt *stmt)
{
    return stmt->kind == STMT_FOR && stmt->canonical && !stmt->stop;
}

static bool fix_bounds(Effects *effects, Stmt *loop)
{
    Expr *first = effects_outside_form(effects, loop->value), *end = effects_outside_form(effects, loop->limit);
    if (!first || !end || expr_may_trap(first) || expr_may_trap(end))
        return false;
    loop->value = first;
    loop->limit = end;
    return true;
}

/* Values that depend only on the row are better computed by each cell than handed along. */
static Stmt *repeatable_declarations(Effects *effects, const Stmt *rows, const Stmt *prologue)
{
    Stmt *repeatable = stmt_block(effects->ir);
    GHashTable *unavailable = stmt_changed(effects->ir, rows->body);
    FOR_EACH (Stmt, stmt, prologue->statements)
        if (stmt->kind == STMT_DECLARE && g_hash_table_contains(effects->definitions, stmt->variable) &&
            effects_is_stable(effects, stmt->value) && !expr_uses_any(stmt->value, unavailable)) {
            stmt_append(repeatable, stmt);
            g_hash_table_remove(unavailable, stmt->variable);
        }
    return repeatable;
}

static void repeat_in(Ir *ir, Stmt *part, const Stmt *declarations)
{
    Stmt *both = stmt_block(ir);
    stmt_extend(both, declarations);
    stmt_extend(both, part);
    part->statements = stmt_copy(ir, both)->statements;
    drop_dead_code(ir, part, NULL);
}

static bool is_copy(Effects *effects, Stmt *loop)
{
    if (!is_plain_loop(loop) || !fix_bounds(effects, loop))
        return false;
    FOR_EACH (Stmt, stmt, loop->body->statements)
        if (stmt->kind != STMT_ASSIGN || stmt->target->kind != EXPR_ACCESS || stmt->value->kind != EXPR_ACCESS)
            return false;
    return true;
}

static void take_copies(Sweep *sweep, Effects *effects)
{
    GPtrArray *epilogue = sweep->parts[PART_EPILOGUE]->statements;
    while (epilogue->len && is_copy(effects, epilogue->pdata[epilogue->len - 1]))
        g_ptr_array_insert(sweep->copies, 0, g_ptr_array_remove_index(epilogue, epilogue->len - 1));
}

/* Returns the loop over the columns, or NULL. */
static Stmt *divide_row(Sweep *sweep, const Stmt *rows)
{
    Stmt *columns = NULL;
    for (Part part = PART_PROLOGUE; part <= PART_EPILOGUE; part++)
        sweep->parts[part] = stmt_block(sweep->ir);
    FOR_EACH (Stmt, stmt, rows->body->statements) {
        if (!columns && stmt_is_loop(stmt))
            columns = stmt;
        else if (stmt->kind == STMT_DECLARE && stmt->variable->storage == STORAGE_OBJECT)
            return NULL;
        else
            stmt_append(sweep->parts[columns ? PART_EPILOGUE : PART_PROLOGUE], stmt);
    }
    if (columns)
        sweep->parts[PART_CELL] = columns->body;
    return columns;
}

static void join_row(Sweep *sweep, Stmt *rows, Stmt *columns)
{
    rows->body = stmt_block(sweep->ir);
    stmt_extend(rows->body, sweep->parts[PART_PROLOGUE]);
    stmt_append(rows->body, columns);
    stmt_extend(rows->body, sweep->parts[PART_EPILOGUE]);
    sweep->model = model_build(sweep->planner->isl, sweep->ir, sweep->core, sweep->planner->assumptions, false);
    for (int axis = ROWS; axis <= COLUMNS; axis++) {
        const Stmt *loop = axis == ROWS ? rows : columns;
        sweep->loops[axis] = model_loop(sweep->model, loop);
        sweep->counters[axis] = expr_variable(loop->variable);
        sweep->first[axis] = loop->value;
        sweep->end[axis] = loop->limit;
    }
}

Sweep *sweep_of(const Draft *draft)
{
    Ir *ir = draft->planner->ir;
    Sweep *sweep = IR_NEW(ir, Sweep, .ir = ir, .planner = draft->planner, .core = stmt_duplicate(ir, draft->core),
                          .swapped = ir_list(ir), .other_pickers = ir_list(ir), .successors = ir_table(ir),
                          .setup = stmt_block(ir), .last_picks = stmt_block(ir), .copies = ir_list(ir),
                          .border_copies = stmt_block(ir), .channels = ir_list(ir));
    Stmt *rows = sweep->core->statements->len == 1 ? sweep->core->statements->pdata[0] : NULL;
    if (!rows || !is_plain_loop(rows) || !stmt_has_loop(rows->body) || !fix_bounds(draft->model->effects, rows))
        return NULL;
    sweep->toggles = close_toggles(draft->planner, rows);
    sweep->fills = sink_row_fills(ir, rows);
    Effects *effects = effects_of(ir, sweep->core, sweep->core);
    Stmt *columns = divide_row(sweep, rows);
    if (!columns || !is_plain_loop(columns) || !fix_bounds(effects, columns) ||
        !may_share_band(draft->planner, rows, columns))
        return NULL;
    const Stmt *repeatable = repeatable_declarations(effects, rows, sweep->parts[PART_PROLOGUE]);
    if (!take_pointer_turns(sweep, effects, rows))
        return NULL;
    take_copies(sweep, effects);
    if (stmt_has_loop(sweep->parts[PART_EPILOGUE]) || stmt_has_loop(sweep->parts[PART_PROLOGUE]))
        return NULL;
    repeat_in(ir, sweep->parts[PART_CELL], repeatable);
    repeat_in(ir, sweep->parts[PART_EPILOGUE], repeatable);
    join_row(sweep, rows, columns);
    return sweep;
}

Part sweep_part(const Sweep *sweep, const Access *access)
{
    const Loop *columns = sweep->loops[COLUMNS];
    if (access->order < columns->first_access)
        return PART_PROLOGUE;
    return access->order < columns->end_access ? PART_CELL : PART_EPILOGUE;
}

bool holds_in_rows(const Sweep *sweep, Op op, Expr *left, Expr *right, int skipped)
{
    Model *model = sweep->model;
    model_renew_budget(model);
    Site site = sweep->loops[ROWS]->body;
    bool exact = true;
    Expr *later = expr_binary(OP_GREATER_EQUAL, sweep->counters[ROWS], expr_plus(sweep->first[ROWS], skipped));
    site.domain = model_keep(
        model, isl_set_intersect(isl_set_copy(site.domain), affine_condition(model, later, true, &site, true, &exact)));
    isl_set *fails = affine_condition(model, expr_binary(op, left, right), false, &site, true, &exact);
    return set_is_empty(set_with_ranges(model, isl_set_intersect(fails, isl_set_copy(site.domain))));
}

Expr *sweep_closed_form(const Sweep *sweep, Expr *expr)
{
    Effects *effects = sweep->model->effects;
    Expr *expanded = effects_expand(effects, expr);
    Expr *corner = sweep_at(sweep, expanded, sweep->first[ROWS], sweep->first[COLUMNS]);
    return expr_uses_any(corner, effects->changed) ? NULL : expanded;
}

static Expr *with_new_origin(Expr *expr, void *unused)
{
    (void)unused;
    if (expr->kind != EXPR_ACCESS)
        return expr;
    Place place = place_of(expr);
    place.origin = 0;
    for (int d = 0; d < place.rank; d++)
        place.subscripts[d].index = expr_collected(place.subscripts[d].index);
    return expr_at(expr_access(expr->type, &place), expr->at);
}

Expr *with_new_origins(Expr *expr)
{
    return expr_rewrite(expr, with_new_origin, NULL);
}

Expr *sweep_at(const Sweep *sweep, Expr *expr, Expr *row, Expr *column)
{
    GHashTable *values = ir_table(sweep->ir);
    if (row)
        g_hash_table_insert(values, sweep->counters[ROWS]->variable, row);
    if (column)
        g_hash_table_insert(values, sweep->counters[COLUMNS]->variable, column);
    return with_new_origins(expr_substitute(expr, values));
}
