/* Reads a grid from the strides of a stage's array. */
#include "aecute/plan/grid.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/cells.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/draft.h"

static Expr *in_outer_terms(const Stage *stage, Expr *stride, int bytes)
{
    const Polynomial *polynomial = polynomial_of(ring_new(stride->type->ir), stride);
    if (!stage->draft || polynomial_content(polynomial, bytes) != bytes)
        return NULL;
    Expr *pitch = polynomial_expr(polynomial_divide(polynomial, bytes));
    FOR_EACH (Cell, cell, stage->draft->cells)
        pitch = expr_replace(pitch, cell->scalar, cell->access);
    return expr_uses_any(pitch, stmt_changed(stride->type->ir, stage->setup)) ? NULL : pitch;
}

bool describe_grid(const Stage *stage, const Array *array, Grid *grid)
{
    grid->rank = array->rank;
    for (int d = 0; d < array->rank; d++)
        if (!(grid->pitches[d] = in_outer_terms(stage, array->strides[d], array->element->bytes)))
            return false;
    return expr_is_integer(grid->pitches[array->rank - 1], 1);
}
