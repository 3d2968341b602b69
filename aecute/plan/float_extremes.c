/* A float `best = best > x ? best : x` forgets all before a NaN, so it cannot be shared out as a reduction. But each
 * row can find its own, and the last column can join the rows in order. */
#include "aecute/ir/walk.h"
#include "aecute/model/scalars.h"
#include "aecute/plan/sweep.h"

#include <math.h>

/* The candidate, if `stmt` is `if (!(best > candidate)) best = candidate`, with any of the four orders; else NULL. */
static Expr *candidate_of(const Stmt *stmt, const Variable *best)
{
    if (stmt->kind != STMT_IF || stmt->value->kind != EXPR_UNARY || stmt->body->statements->len != 1 ||
        !stmt_is_empty(stmt->otherwise))
        return NULL;
    const Expr *test = stmt->value->operands[0];
    const Stmt *update = stmt->body->statements->pdata[0];
    if (test->kind != EXPR_BINARY || test->op < OP_LESS || test->op > OP_GREATER_EQUAL || stmt_defined(update) != best)
        return NULL;
    int side = expr_is_variable(test->operands[1], best);
    return expr_is_variable(test->operands[side], best) && expr_equal(test->operands[!side], update->value) &&
                   !expr_uses(update->value, best)
               ? update->value
               : NULL;
}

/* The only statement of the parts that mentions `best`, if it is such an update. */
static Stmt *find_update(Stmt *const parts[3], const Variable *best)
{
    Stmt *update = NULL;
    int mentions = 0;
    for (Part part = PART_PROLOGUE; part <= PART_EPILOGUE; part++) {
        mentions += stmt_reads(parts[part], best);
        FOR_EACH_STMT (stmt, parts[part]) {
            mentions += stmt_defined(stmt) == best;
            update = part == PART_CELL && candidate_of(stmt, best) ? stmt : update;
        }
    }
    return mentions == 2 ? update : NULL;
}

static Expr *is_nan(Expr *value)
{
    return expr_binary(OP_NOT_EQUAL, value, value);
}

/* The test of `update`, for other operands. */
static Expr *replaces(const Stmt *update, const Variable *best, Expr *candidate, Expr *running)
{
    const Expr *test = update->value->operands[0];
    return expr_not(expr_is_variable(test->operands[0], best) ? expr_binary(test->op, running, candidate)
                                                              : expr_binary(test->op, candidate, running));
}

/* A row's own result starts as a NaN, which its first candidate replaces. */
static void carry_extreme(const Sweep *sweep, Stmt *const parts[3], Recurrence *recurrence, Variable *best,
                          Stmt *update)
{
    Ir *ir = sweep->ir;
    Expr *of_row = stmt_let(parts[PART_PROLOGUE], ir_format(ir, "%s_of_row", best->name), expr_real(best->type, NAN));
    Expr *met_nan = stmt_let(parts[PART_PROLOGUE], "met_nan", expr_bool(ir, false));
    Expr *so_far =
        expr_variable(carry(sweep, recurrence, ROWS, variable_new(best->type, ir_format(ir, "%s_so_far", best->name))));
    stmt_append(recurrence->enter_column, stmt_assign(so_far, stmt_let(sweep->setup, best->name, expr_variable(best))));

    Stmt *join = stmt_block(ir), *step = stmt_block(ir);
    Expr *row_wins = expr_or(met_nan, expr_and(expr_not(is_nan(of_row)), replaces(update, best, of_row, so_far)));
    stmt_append(join, stmt_assign(so_far, expr_select(row_wins, of_row, so_far)));
    stmt_append(join, stmt_assign(of_row, so_far));
    Expr *is_last = expr_binary(OP_EQUAL, sweep->counters[COLUMNS], expr_plus(sweep->end[COLUMNS], -1));
    stmt_append(parts[PART_CELL], stmt_if(is_last, join, NULL));
    stmt_append(parts[PART_EPILOGUE], stmt_assign(expr_variable(best), of_row));

    Expr *candidate = stmt_let(step, "candidate", candidate_of(update, best));
    stmt_append(step, stmt_assign(met_nan, expr_or(met_nan, is_nan(candidate))));
    stmt_append(
        step, stmt_assign(of_row, expr_select(expr_not(replaces(update, best, candidate, of_row)), of_row, candidate)));
    *update = *step;
}

void carry_float_extremes(const Sweep *sweep, Stmt *const parts[3], Recurrence *recurrence)
{
    const GPtrArray *outer = stmt_assigned_variables(sweep->ir, sweep->core);
    FOR_EACH (Variable, best, outer) {
        if (best->type->kind != TYPE_FLOAT)
            continue;
        /* This also writes selections as branches. */
        classify_scalars(sweep->ir, parts[PART_CELL]);
        Stmt *update = find_update(parts, best);
        if (update)
            carry_extreme(sweep, parts, recurrence, best, update);
    }
}
