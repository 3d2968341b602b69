/* Frees a loop over rows of the loops that reset a row before its cells, such as `cur[j] = INFINITY` for all j. */
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/sweep.h"

static bool is_fill(const Stmt *loop)
{
    if (loop->kind != STMT_FOR || !loop->canonical || loop->stop)
        return false;
    FOR_EACH (Stmt, stmt, loop->body->statements) {
        if (stmt->kind != STMT_ASSIGN || stmt->target->kind != EXPR_ACCESS || expr_may_trap(stmt->value) ||
            !expr_uses(stmt->target, loop->variable))
            return false;
    }
    return true;
}

static Stmt *turn_of(Ir *ir, const Stmt *fill, Expr *counter)
{
    Stmt *turn = stmt_block(ir);
    FOR_EACH (Stmt, stmt, fill->body->statements) {
        Expr *target = with_new_origins(expr_replace(stmt->target, fill->variable, counter));
        stmt_append(turn, stmt_assign(target, expr_replace(stmt->value, fill->variable, counter)));
    }
    return turn;
}

/* The fill must end with the columns, and start at most a few elements before them. `rest` is what follows it in the
 * row, up to the end of the columns. find_channels sees to it that nothing there could tell that the stores come later.
 */
static bool sink(Ir *ir, Stmt *fill, const Stmt *rest, Stmt *columns)
{
    Expr *shift = expr_collected(expr_subtract(fill->limit, columns->limit));
    const Expr *before = expr_collected(expr_subtract(expr_add(columns->value, shift), fill->value));
    if (shift->kind != EXPR_INTEGER || before->kind != EXPR_INTEGER || before->integer < 0 ||
        before->integer > FARTHEST_READ || expr_may_trap(fill->limit) || expr_may_trap(fill->value))
        return false;
    GHashTable *changed = stmt_changed(ir, rest);
    FOR_EACH (Variable, variable, stmt_free_variables(ir, fill))
        if (g_hash_table_contains(changed, variable))
            return false;
    Stmt *cell = turn_of(ir, fill, expr_add(expr_variable(columns->variable), shift)), *border = stmt_block(ir);
    stmt_extend(cell, columns->body);
    columns->body = cell;
    for (int turn = 0; turn < before->integer; turn++)
        stmt_extend(border, turn_of(ir, fill, expr_plus(fill->value, turn)));
    *fill = *border;
    return true;
}

bool sink_row_fills(Ir *ir, Stmt *rows)
{
    GPtrArray *statements = rows->body->statements;
    guint position = 0;
    for (; position < statements->len; position++)
        if (stmt_is_loop(statements->pdata[position]) && !is_fill(statements->pdata[position]))
            break;
    Stmt *columns = position < statements->len ? statements->pdata[position] : NULL;
    if (!columns || columns->kind != STMT_FOR || !columns->canonical)
        return false;
    Stmt *rest = stmt_as_block(ir, columns);
    bool sunk = false;
    while (position-- > 0) {
        Stmt *stmt = statements->pdata[position];
        if (stmt_is_loop(stmt)) {
            if (!sink(ir, stmt, rest, columns))
                break;
            sunk = true;
        }
        stmt_append(rest, stmt);
    }
    if (sunk)
        tidy(ir, rows->body);
    return sunk;
}
