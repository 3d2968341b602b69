/* Cuts a loop over all the pixels of an image into the rows and columns that its neighbours in a pipeline walk. */
#include "aecute/ir/walk.h"
#include "aecute/passes/indices.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/grid.h"
#include "aecute/plan/interchange.h"
#include "aecute/plan/pipeline.h"

static bool loads_a_pitch(const Grid *grid)
{
    for (int d = 0; d < grid->rank; d++)
        if (expr_may_trap(grid->pitches[d]))
            return true;
    return false;
}

static bool find_grid(const Stage *flat, const Stage *other, Grid *grid)
{
    if (flat->rank != 1 || other->rank < 2 || why_never_fused(flat) || (why_never_fused(other) && !other->recurrence))
        return false;
    FOR_EACH (Array, array, flat->arrays)
        FOR_EACH (Access, access, other->draft->model->accesses) {
            const Array *rows = access->array;
            if (array->rank == 1 && rows->rank == other->rank && array->base && rows->base &&
                expr_equal(array->base, rows->base) && expr_equal(array->strides[0], rows->strides[rows->rank - 1]) &&
                describe_grid(other, rows, grid) && !loads_a_pitch(grid))
                return true;
        }
    return false;
}

/* In the simplest terms, so that it may be seen to equal a neighbour's bound. */
static Expr *quotient(Ir *ir, Expr *whole, Expr *length)
{
    Ring *ring = ring_new(ir);
    const Polynomial *all = polynomial_of(ring, whole), *row = polynomial_of(ring, length);
    Term rows;
    if (all->count == 1 && row->count == 1 && term_divide(all->terms, row->terms, &rows))
        return polynomial_expr(polynomial_term(ring, rows));
    return expr_binary(OP_FLOOR_DIVIDE, whole, expr_binary(OP_MAX, length, expr_index(ir, 1)));
}

static Stage *on_grid(Ir *ir, const Stage *flat, const Grid *grid, int shortest_row)
{
    static const char *const names[MAX_AXES] = {"column", "row", "plane", "block"};
    Draft draft = *flat->draft;
    const Stmt *loop = draft.band[0]->stmt;
    Expr *whole = effects_outside_form(draft.model->effects, loop->limit), *position = expr_index(ir, 0);
    if (!whole || expr_may_trap(whole) || !expr_is_integer(loop->value, 0) || stmt_contains(loop, STMT_ANNOTATION))
        return NULL;
    draft.setup = stmt_duplicate(ir, draft.setup);
    Stmt *core = stmt_block(ir), *body = core;
    for (int d = 0; d < grid->rank; whole = grid->pitches[d++]) {
        Expr *count = quotient(ir, whole, grid->pitches[d]);
        if (expr_is_integer(count, 1))
            return NULL; /* It is a border. */
        Expr *fits =
            expr_and(expr_binary(OP_EQUAL, expr_multiply(count, grid->pitches[d]), whole),
                     expr_binary(OP_GREATER_EQUAL, count, expr_index(ir, d + 1 < grid->rank ? 1 : shortest_row)));
        stmt_append(draft.setup, stmt_require(fits, "a single loop does not cover whole rows"));
        Stmt *part = stmt_append(
            body, stmt_for(variable_new(type_index(ir), names[grid->rank - 1 - d]), expr_index(ir, 0), count, NULL));
        part->at = loop->at;
        part->origin = loop->origin;
        position = expr_add(position, expr_multiply(expr_variable(part->variable), grid->pitches[d]));
        body = part->body;
    }
    stmt_extend(body, stmt_duplicate(ir, loop->body));
    stmt_replace(body, loop->variable, position);
    split_subscripts(ir, core, &(IndexRules){.counters = ir_list(ir), .whole = ir_list(ir)});
    Stage *stage = build_stage(redrafted(&draft, core), flat->original->statements->pdata[0]);
    stage->number = flat->number;
    return stage->rank == grid->rank && !why_never_fused(stage) ? stage : NULL;
}

Stage *in_rows_like(Ir *ir, const Stage *flat, const GPtrArray *others, int shortest_row)
{
    Grid grid;
    FOR_EACH (Stage, other, others)
        if (find_grid(flat, other, &grid))
            return on_grid(ir, flat, &grid, shortest_row);
    return NULL;
}

GPtrArray *with_rows_alike(Ir *ir, const GPtrArray *stages)
{
    GPtrArray *alike = ir_list(ir);
    g_ptr_array_extend(alike, (GPtrArray *)stages, NULL, NULL);
    /* A second round serves those whose only neighbours were single loops too. */
    for (guint turn = 0; turn < 2 * alike->len; turn++) {
        Stage *stage = in_rows_like(ir, alike->pdata[turn % alike->len], alike, 1);
        if (stage)
            alike->pdata[turn % alike->len] = stage;
    }
    return alike;
}
