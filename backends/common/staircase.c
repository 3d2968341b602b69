/* Runs a wavefront's rows several at a time. */
#include "backends/common/staircase.h"

#include "aecute/ir/walk.h"
#include "aecute/model/scalars.h"
#include "backends/common/vector_tidy.h"

enum { ROWS = 6, MAX_NODES = 400 };

typedef struct {
    Ir *ir;
    const Stmt *rows, *columns;
    Expr *top; /* the first row of the staircase */
} Staircase;

static Expr *in_row(const Staircase *stairs, Expr *expr, Expr *row)
{
    return expr_replace(expr, stairs->rows->variable, expr_add(stairs->top, row));
}

/* A loop over the rows, in each of which the cells run from `from` steps after the top row's column 0 up to `to`. */
static Stmt *ragged_end(const Staircase *stairs, Expr *from, Expr *to)
{
    Expr *row = expr_variable(variable_new(type_index(stairs->ir), "row"));
    Stmt *columns = stmt_duplicate(stairs->ir, stairs->columns);
    stmt_replace(columns, stairs->rows->variable, expr_add(stairs->top, row));
    columns->value = from ? expr_binary(OP_MAX, columns->value, expr_subtract(from, row)) : columns->value;
    columns->limit = to ? expr_binary(OP_MIN, columns->limit, expr_subtract(to, row)) : columns->limit;
    return stmt_copy(stairs->ir,
                     stmt_for(row->variable, expr_index(stairs->ir, 0), expr_index(stairs->ir, ROWS), columns));
}

static Stmt *one_staircase(const Staircase *stairs)
{
    Ir *ir = stairs->ir;
    Stmt *block = stmt_block(ir), *step = stmt_block(ir);
    Expr *first = NULL, *end = NULL, *time = expr_variable(variable_new(type_index(ir), "step"));
    for (int row = 0; row < ROWS; row++) {
        Expr *starts = expr_plus(in_row(stairs, stairs->columns->value, expr_index(ir, row)), row),
             *ends = expr_plus(in_row(stairs, stairs->columns->limit, expr_index(ir, row)), row);
        first = stmt_let(block, "first", first ? expr_binary(OP_MAX, first, starts) : starts);
        end = stmt_let(block, "end", end ? expr_binary(OP_MIN, end, ends) : ends);
        Stmt *cell = stmt_append(step, stmt_copy(ir, stairs->columns->body));
        stmt_replace(cell, stairs->rows->variable, expr_plus(stairs->top, row));
        stmt_replace(cell, stairs->columns->variable, expr_plus(time, -row));
    }
    tidy_subscripts(step);
    end = stmt_let(block, "end", expr_binary(OP_MAX, first, end));
    stmt_append(block, ragged_end(stairs, NULL, first));
    stmt_append(block, stmt_for(time->variable, first, end, step));
    stmt_append(block, ragged_end(stairs, end, NULL));
    return block;
}

/* Ties between partial results are settled by source order within a tile. */
static bool may_reorder(Ir *ir, const Stmt *body)
{
    int nodes = 0;
    FOR_EACH_EXPR (expr, body)
        nodes++;
    FOR_EACH (Scalar, scalar, classify_scalars(ir, stmt_duplicate(ir, body)))
        if (scalar->role != ROLE_FOLD && scalar->role != ROLE_EXTREME)
            return false;
    return nodes <= MAX_NODES && !stmt_has_loop(body);
}

void stagger_rows(Ir *ir, const Stage *stage, const Version *version, VectorTile *tile)
{
    if (stage->rank != 2 || !stage->axes[1].carries || stage->recurrence || stage->parts || tile->lanes > 1)
        return;
    Stmt *rows = stmt_copy(ir, version->tile)->statements->pdata[0], *code = stmt_block(ir);
    Staircase stairs = {ir, rows, rows->body->statements->pdata[0], NULL};
    if (!may_reorder(ir, stairs.columns->body) || expr_may_trap(stairs.columns->value) ||
        expr_may_trap(stairs.columns->limit))
        return;
    stairs.top = stmt_let(code, "top", rows->value);
    Stmt *body = one_staircase(&stairs);
    stmt_append(body, stmt_assign(stairs.top, expr_plus(stairs.top, ROWS)));
    stmt_append(code, stmt_while(expr_binary(OP_LESS_EQUAL, expr_plus(stairs.top, ROWS), rows->limit), body));
    rows->value = stairs.top;
    stmt_append(code, rows);
    *tile = (VectorTile){.code = code, .lanes = 1, .multiples = {ROWS}, .notes = ir_list(ir)};
    g_ptr_array_add(tile->notes,
                    ir_format(ir, "%d rows run side by side as scalars, each a column behind the one above (line %d).",
                              ROWS, rows->at.line));
}
