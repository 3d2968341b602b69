/* Puts the parts of a recurrence together, as code for its edges and for a box of cells. */
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "aecute/plan/sweep.h"

static const GPtrArray *carried_along(const Recurrence *recurrence, int axis)
{
    return axis == ROWS ? recurrence->down : recurrence->across;
}

Stmt *declare_carried(Ir *ir, const Recurrence *recurrence, int axis)
{
    Stmt *block = stmt_block(ir);
    FOR_EACH (Carried, carried, carried_along(recurrence, axis))
        stmt_append(block, stmt_declare(carried->value, NULL));
    return block;
}

Stmt *fetch_carried(Ir *ir, const Recurrence *recurrence, int axis, Expr *is_first)
{
    Stmt *loads = stmt_block(ir);
    FOR_EACH (Carried, carried, carried_along(recurrence, axis))
        stmt_append(loads, stmt_assign(expr_variable(carried->value), carried->edge));
    const Stmt *enter = axis == ROWS ? recurrence->enter_column : recurrence->enter_row;
    return stmt_as_block(ir, stmt_if(is_first, stmt_copy(ir, enter), loads));
}

/* The edges are stored at the end too, so that every tile has them among its regions. */
Stmt *deliver_carried(Ir *ir, const Recurrence *recurrence, int axis, Expr *is_end)
{
    Stmt *block = stmt_block(ir);
    FOR_EACH (Carried, carried, carried_along(recurrence, axis))
        stmt_append(block, stmt_assign(carried->edge, expr_variable(carried->value)));
    stmt_append(block,
                stmt_if(is_end, stmt_copy(ir, axis == ROWS ? recurrence->leave_column : recurrence->leave_row), NULL));
    return block;
}

static Stmt *tidied(Ir *ir, Stmt *block)
{
    tidy(ir, block);
    return block;
}

Stmt *recurrence_fetch(Ir *ir, const Stage *stage, int axis, Expr *position)
{
    Expr *is_first = expr_binary(OP_EQUAL, position, expr_variable(stage->axes[axis].first));
    return tidied(ir, fetch_carried(ir, stage->recurrence, axis, is_first));
}

Stmt *recurrence_deliver(Ir *ir, const Stage *stage, int axis, Expr *position)
{
    Expr *is_end = expr_binary(OP_EQUAL, position, expr_variable(stage->axes[axis].end));
    return tidied(ir, deliver_carried(ir, stage->recurrence, axis, is_end));
}

/* Between the edges of what passes down. */
static Stmt *along_columns(Ir *ir, const Recurrence *recurrence, Expr *first, Expr *end, bool loads, const Stmt *part)
{
    Stmt *body = declare_carried(ir, recurrence, ROWS);
    if (loads)
        stmt_extend(body, fetch_carried(ir, recurrence, ROWS, expr_bool(ir, false)));
    stmt_extend(body, stmt_copy(ir, part));
    stmt_extend(body, deliver_carried(ir, recurrence, ROWS, expr_bool(ir, false)));
    return stmt_copy(ir, stmt_for(recurrence->column, first, end, body));
}

Stmt *recurrence_box(Ir *ir, const Stage *stage, Expr *const first[2], Expr *const end[2])
{
    const Recurrence *recurrence = stage->recurrence;
    const Axis *rows = &stage->axes[ROWS];
    Stmt *row = declare_carried(ir, recurrence, COLUMNS), *box = stmt_block(ir);
    stmt_extend(row, recurrence_fetch(ir, stage, COLUMNS, first[COLUMNS]));
    stmt_append(row, along_columns(ir, recurrence, first[COLUMNS], end[COLUMNS], true, recurrence->cell));
    stmt_extend(row, recurrence_deliver(ir, stage, COLUMNS, end[COLUMNS]));
    if (!stmt_is_empty(recurrence->enter_column))
        stmt_append(
            box, stmt_if(expr_binary(OP_EQUAL, first[ROWS], expr_variable(rows->first)),
                         along_columns(ir, recurrence, first[COLUMNS], end[COLUMNS], false, recurrence->enter_column),
                         NULL));
    stmt_append(box, stmt_copy(ir, stmt_for(recurrence->row, first[ROWS], end[ROWS], row)));
    if (!stmt_is_empty(recurrence->leave_column))
        stmt_append(box,
                    stmt_if(expr_binary(OP_EQUAL, end[ROWS], expr_variable(rows->end)),
                            along_columns(ir, recurrence, first[COLUMNS], end[COLUMNS], true, recurrence->leave_column),
                            NULL));
    Expr *has_cells =
        expr_and(expr_binary(OP_LESS, first[ROWS], end[ROWS]), expr_binary(OP_LESS, first[COLUMNS], end[COLUMNS]));
    return tidied(ir, stmt_as_block(ir, stmt_if(has_cells, box, NULL)));
}
