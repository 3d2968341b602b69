/* Sums down the columns of an array that is read once, as in a transposed matrix times a vector. A few rows at a time
 * are swept from left to right, which is how memory delivers them. */
#include "aecute/ir/walk.h"
#include "aecute/model/model.h"
#include "backends/cpu/summation.h"

enum { ROWS_AT_ONCE = 8, SHORTEST_STRIP = 512, LONG_STEP_BYTES = 512 };

static bool walks_down_columns(const Summation *summation, const Expr *access)
{
    int inner = summation->stage->rank - 1;
    const Variable *turn = summation->sum->variable;
    const Expr *along = access_step(access, summation->band[inner]->variable), *down = access_step(access, turn);
    if (!expr_uses(access, turn) || !along || !expr_is_integer(along, access->type->bytes) ||
        (down && down->kind == EXPR_INTEGER && ABS(down->integer) < LONG_STEP_BYTES))
        return false;
    /* Neighbouring iterations share the rows of a window, and of what lacks one of their counters. */
    Subscript subscripts[MAX_RANK];
    for (int axis = 0, rank = access_subscripts(access, subscripts); axis <= inner; axis++) {
        const Variable *counter = summation->band[axis]->variable;
        for (int d = 0; d < rank; d++)
            if (expr_uses(subscripts[d].index, turn) && expr_uses(subscripts[d].index, counter))
                return false;
        if (!expr_uses(access, counter))
            return false;
    }
    return true;
}

int append_sweeps(const Summation *summation, const Stmt *rows, Span row_span, const Stmt *columns, Span column_span,
                  Expr *index, Stmt *into)
{
    const Stmt *sum = summation->sum;
    Span turns;
    into = in_pieces(into, "sweep", (Span){sum->value, sum->limit}, expr_index(summation->ir, ROWS_AT_ONCE), &turns);
    if (rows)
        into = stmt_append(into, loop_over(rows, row_span, NULL))->body;
    return append_vectorized(summation, loop_over(columns, column_span, run_turns(summation, index, turns, sum->body)),
                             into);
}

bool vectorize_column_sums(Summation *summation, VectorTile *tile)
{
    Ir *ir = summation->ir;
    bool wanted = false;
    FOR_EACH_EXPR (expr, summation->sum->body)
        wanted |= expr->kind == EXPR_ACCESS && walks_down_columns(summation, expr);
    if (!wanted)
        return false;
    int axis = summation->stage->rank - 1;
    const Stmt *columns = summation->band[axis], *sum = summation->sum;
    add_planes(summation, expr_index(ir, SWEPT_COLUMNS));
    Span strip;
    Stmt *code = stmt_block(ir);
    Stmt *in_strip =
        in_pieces(code, "strip", (Span){columns->value, columns->limit}, expr_index(ir, SWEPT_COLUMNS), &strip);
    Expr *index = expr_subtract(expr_variable(columns->variable), strip.first);
    append_vectorized(summation, loop_over(columns, strip, run_before(summation, index)), in_strip);
    tile->lanes = append_sweeps(summation, NULL, (Span){0}, columns, strip, index, in_strip);
    if (tile->lanes == 1)
        return false;
    append_vectorized(summation, loop_over(columns, strip, run_after(summation, index)), in_strip);
    g_ptr_array_add(tile->notes,
                    ir_format(ir, "The loop over '%s' runs in %d lanes, through %d turns of '%s' at a time (line %d).",
                              columns->variable->name, tile->lanes, ROWS_AT_ONCE, sum->variable->name,
                              columns->at.line));
    tile->multiples[axis] = SHORTEST_STRIP;
    tile->code = finish_summation(summation, axis, code);
    return true;
}
