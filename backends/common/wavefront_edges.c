/* The scalar parts of a tile of a recurrence. Between any two of its parts, the carried values are in the edges. */
#include "aecute/ir/walk.h"
#include "backends/common/wavefront_block.h"

/* A value on the border that is further than this from 0 may stand for infinity. */
enum { SENTINEL = 1 << 14 };
/* With a matrix for each kind of gap, one line of cells still holds sentinels. */
enum { LINES_OF_SENTINELS = 2 };

/* The values that belong to each row, or to each column. */
static GPtrArray *carried_by(const Stage *stage, int axis)
{
    return axis == DOWN ? stage->recurrence->across : stage->recurrence->down;
}

/* `part`, with those values loaded from the edges or not, and then stored or not. */
static Stmt *through_edges(const Stage *stage, int axis, bool loads, const Stmt *part, bool stores)
{
    Ir *ir = stage->recurrence->row->type->ir;
    Stmt *block = stmt_block(ir);
    FOR_EACH (Carried, carried, carried_by(stage, axis))
        stmt_append(block, stmt_declare(carried->value, loads ? carried->edge : NULL));
    stmt_append(block, stmt_duplicate(ir, part));
    FOR_EACH (Carried, carried, carried_by(stage, axis))
        if (stores)
            stmt_append(block, stmt_assign(carried->edge, expr_variable(carried->value)));
    return block;
}

Stmt *cells_of_row(const Stage *stage, const Stmt *cell, Expr *first, Expr *end)
{
    Stmt *loop = stmt_for(stage->recurrence->column, first, end, through_edges(stage, ALONG, true, cell, true));
    return through_edges(stage, DOWN, true, loop, true);
}

static Stmt *for_tile(const Stage *stage, int axis, Stmt *body)
{
    const Axis *own = &stage->axes[axis];
    return stmt_for(axis_counter(stage, axis)->variable, expr_variable(own->tile_first), expr_variable(own->tile_end),
                    body);
}

static Expr *holds_sentinel(Ir *ir, const GPtrArray *values)
{
    Expr *is_far = expr_bool(ir, false);
    FOR_EACH (Carried, carried, values)
        if (type_max(carried->value->type) > SENTINEL) {
            const Type *bits = type_integer(ir, MAX(carried->value->type->bytes, 4), false);
            Expr *raised = expr_plus(expr_convert(bits, expr_variable(carried->value)), SENTINEL);
            is_far = expr_or(is_far, expr_binary(OP_GREATER, raised, expr_integer(bits, INT64_C(2) * SENTINEL)));
        }
    return is_far;
}

/* Whether the cells of the border make sentinels themselves. */
static bool names_sentinel(const Stmt *cell)
{
    FOR_EACH_EXPR (expr, cell)
        if (expr->kind == EXPR_INTEGER && (expr->integer > SENTINEL || expr->integer < -SENTINEL))
            return true;
    return false;
}

Expr *enter_tile(Stmt *into, const Stage *stage, int axis, bool avoids_sentinels)
{
    const Recurrence *recurrence = stage->recurrence;
    Ir *ir = recurrence->row->type->ir;
    const Axis *other = &stage->axes[!axis];
    Expr *first = expr_variable(other->first);
    int border = recurrence->before[!axis];
    border += border && avoids_sentinels && names_sentinel(recurrence->cell) ? LINES_OF_SENTINELS : 0;
    Expr *inner = stmt_let(into, "inner", expr_plus(first, border));
    Stmt *part = stmt_duplicate(ir, axis == DOWN ? recurrence->enter_row : recurrence->enter_column);
    if (avoids_sentinels && !border)
        stmt_append(part, stmt_if(holds_sentinel(ir, carried_by(stage, axis)),
                                  stmt_assign(inner, expr_plus(first, LINES_OF_SENTINELS)), NULL));
    stmt_append(append_branch(into, expr_binary(OP_EQUAL, expr_variable(other->tile_first), first))->body,
                for_tile(stage, axis, through_edges(stage, axis, false, part, true)));
    return inner;
}

void leave_tile(Stmt *into, const Stage *stage, int axis)
{
    Ir *ir = stage->recurrence->row->type->ir;
    const Axis *other = &stage->axes[!axis];
    const Stmt *part = axis == DOWN ? stage->recurrence->leave_row : stage->recurrence->leave_column;
    if (stmt_is_empty(part))
        return;
    Stmt *loop = for_tile(stage, axis, through_edges(stage, axis, true, part, false));
    if (stmt_assigned_variables(ir, loop)->len)
        loop = reductions_share(ir, stage->reductions, stmt_as_block(ir, loop));
    stmt_append(into,
                stmt_if(expr_binary(OP_EQUAL, expr_variable(other->tile_end), expr_variable(other->end)), loop, NULL));
}
