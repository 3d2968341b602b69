/* Runs a wavefront's rows several at a time. */
#include "backends/common/staircase.h"

#include "aecute/ir/walk.h"
#include "aecute/model/scalars.h"
#include "backends/common/nested_recurrences.h"
#include "backends/common/pieces.h"
#include "backends/common/vector_tidy.h"

enum { ROWS = 6, MAX_NODES = 400 };
/* Higher rectangles leave more cells beside them, and lower ones more lanes idle. */
enum { RECTANGLE_ROWS = 64 };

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

/* The rows from `top` up to `bottom`, within the columns from `left` up to `right`; NULL sets no limit. */
static Stmt *clipped(Ir *ir, const Stmt *nest, Expr *top, Expr *bottom, Expr *left, Expr *right)
{
    Stmt *rows = stmt_copy(ir, nest), *columns = rows->body->statements->pdata[0];
    rows->value = top;
    rows->limit = bottom;
    columns->value = left ? expr_binary(OP_MAX, columns->value, left) : columns->value;
    columns->limit = right ? expr_binary(OP_MIN, columns->limit, right) : columns->limit;
    return rows;
}

static Stmt *in_staircases(Ir *ir, Stmt *rows)
{
    Stmt *code = stmt_block(ir);
    Staircase stairs = {ir, rows, rows->body->statements->pdata[0], stmt_let(code, "top", rows->value)};
    Stmt *body = one_staircase(&stairs);
    stmt_append(body, stmt_assign(stairs.top, expr_plus(stairs.top, ROWS)));
    stmt_append(code, stmt_while(expr_binary(OP_LESS_EQUAL, expr_plus(stairs.top, ROWS), rows->limit), body));
    rows->value = stairs.top;
    stmt_append(code, rows);
    return code;
}

/* Cuts each few rows into the columns that all of them have, and what lies left and right of those. Like any cut
 * between columns, that keeps to the wavefront's order. Returns the rectangle, which `code` holds. */
static Stmt *append_rectangles(Ir *ir, Stmt *code, const Stmt *nest)
{
    const Stmt *columns = nest->body->statements->pdata[0];
    Expr *top = new_counter(ir, "rectangle_top"), *row = new_counter(ir, "row");
    Stmt *body = append_strided_loop(code, top, nest->value, nest->limit, RECTANGLE_ROWS);
    Expr *bottom = stmt_let(body, "bottom", expr_binary(OP_MIN, expr_plus(top, RECTANGLE_ROWS), nest->limit));
    Expr *left = stmt_let(body, "left", expr_replace(columns->value, nest->variable, top)),
         *right = stmt_let(body, "right", expr_replace(columns->limit, nest->variable, top));
    Stmt *narrowing = append_loop(body, row, top, bottom);
    append_update(narrowing, OP_MAX, left, expr_replace(columns->value, nest->variable, row));
    append_update(narrowing, OP_MIN, right, expr_replace(columns->limit, nest->variable, row));
    Expr *shorter = expr_binary(OP_MIN, expr_subtract(right, left), expr_subtract(bottom, top));
    Stmt *no_rectangle = append_branch(body, expr_binary(OP_LESS, shorter, expr_index(ir, SHORTEST_NESTED_SIDE)))->body;
    stmt_append(no_rectangle, stmt_assign(left, expr_index(ir, FAR_INDEX)));
    stmt_append(no_rectangle, stmt_assign(right, left));

    stmt_append(body, in_staircases(ir, clipped(ir, nest, top, bottom, NULL, left)));
    Stmt *rest = append_branch(body, expr_binary(OP_LESS, left, right))->body;
    Stmt *rows = clipped(ir, nest, top, bottom, NULL, NULL), *common = rows->body->statements->pdata[0];
    common->value = left;
    common->limit = right;
    Stmt *rectangle = stmt_append(rest, stmt_as_block(ir, rows));
    stmt_append(rest, in_staircases(ir, clipped(ir, nest, top, bottom, right, NULL)));
    return rectangle;
}

void stagger_rows(Ir *ir, const Stage *stage, const Version *version, const VectorUnit *unit, MemorySource *source,
                  VectorTile *tile)
{
    if (stage->rank != 2 || !stage->axes[1].carries || stage->recurrence || stage->parts || tile->lanes > 1)
        return;
    Stmt *rows = stmt_copy(ir, version->tile)->statements->pdata[0];
    const Stmt *columns = rows->body->statements->pdata[0];
    if (!may_reorder(ir, columns->body) || expr_may_trap(columns->value) || expr_may_trap(columns->limit))
        return;
    *tile = (VectorTile){.code = stmt_block(ir), .lanes = 1, .multiples = {RECTANGLE_ROWS}, .notes = ir_list(ir)};
    nest_recurrences(ir, stage, unit, source, append_rectangles(ir, tile->code, rows), tile);
    if (tile->lanes > 1) {
        g_ptr_array_add(tile->notes,
                        ir_format(ir, "Cells outside the columns that %d rows have in common run as scalars (line %d).",
                                  RECTANGLE_ROWS, rows->at.line));
        return;
    }
    tile->code = in_staircases(ir, rows);
    tile->multiples[0] = ROWS;
    g_ptr_array_add(tile->notes,
                    ir_format(ir, "%d rows run side by side as scalars, each a column behind the one above (line %d).",
                              ROWS, rows->at.line));
}
