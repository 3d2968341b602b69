/* Cuts a loop over all the pixels of an image into the rows and columns that its neighbours in a pipeline walk. */
#include "aecute/ir/walk.h"
#include "aecute/passes/indices.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/interchange.h"
#include "aecute/plan/pipeline.h"

/* In elements, of an array that `flat` walks as one row and another stage as many; or NULL. */
static Expr *row_length(const Stage *flat, const Stage *other)
{
    FOR_EACH (Array, array, flat->arrays)
        FOR_EACH (Access, access, other->draft->model->accesses) {
            const Array *rows = access->array;
            if (array->rank != 1 || rows->rank != 2 || !array->base || !rows->base ||
                !expr_equal(array->base, rows->base))
                continue;
            Place place = place_of(access->expr);
            const Subscript *row = &place.subscripts[0], *column = &place.subscripts[1];
            if (expr_equal(subscript_stride(column), array->strides[0]) && expr_is_integer(column->pitch, 1) &&
                row->bytes % column->bytes == 0 && !expr_may_trap(row->pitch) &&
                !expr_uses_any(row->pitch, stmt_changed(row->pitch->type->ir, other->setup)))
                return expr_multiply(row->pitch, expr_index(row->pitch->type->ir, row->bytes / column->bytes));
        }
    return NULL;
}

/* In the simplest terms, so that it may be seen to equal a neighbour's bound. */
static Expr *count_rows(Ir *ir, Expr *pixels, Expr *length)
{
    Ring *ring = ring_new(ir);
    const Polynomial *all = polynomial_of(ring, pixels), *row = polynomial_of(ring, length);
    Term rows;
    if (all->count == 1 && row->count == 1 && term_divide(all->terms, row->terms, &rows))
        return polynomial_expr(polynomial_term(ring, rows));
    return expr_binary(OP_FLOOR_DIVIDE, pixels, expr_binary(OP_MAX, length, expr_index(ir, 1)));
}

static Stmt *loop_like(const Stmt *loop, const char *name, Expr *end, Stmt *body)
{
    Ir *ir = end->type->ir;
    Stmt *part = stmt_for(variable_new(type_index(ir), name), expr_index(ir, 0), end, body);
    part->at = loop->at;
    part->origin = loop->origin;
    return part;
}

static Stage *in_rows(Ir *ir, const Stage *flat, Expr *length)
{
    Draft draft = *flat->draft;
    const Stmt *loop = draft.band[0]->stmt;
    Expr *pixels = effects_outside_form(draft.model->effects, loop->limit);
    if (!pixels || expr_may_trap(pixels) || !expr_is_integer(loop->value, 0) || stmt_contains(loop, STMT_ANNOTATION))
        return NULL;
    Expr *rows = count_rows(ir, pixels, length);
    draft.setup = stmt_duplicate(ir, draft.setup);
    stmt_append(draft.setup, stmt_require(expr_binary(OP_EQUAL, expr_multiply(rows, length), pixels),
                                          "a single loop does not cover whole rows"));
    Stmt *inner = loop_like(loop, "column", length, stmt_duplicate(ir, loop->body));
    Stmt *outer = loop_like(loop, "row", rows, inner), *core = stmt_as_block(ir, outer);
    stmt_replace(inner->body, loop->variable,
                 expr_add(expr_multiply(expr_variable(outer->variable), length), expr_variable(inner->variable)));
    split_subscripts(ir, core, &(IndexRules){.counters = ir_list(ir), .whole = ir_list(ir)});
    Stage *stage = build_stage(redrafted(&draft, core), flat->original->statements->pdata[0]);
    stage->number = flat->number;
    return stage->rank == 2 && !why_never_fused(stage) ? stage : NULL;
}

GPtrArray *with_rows_alike(Ir *ir, const GPtrArray *stages)
{
    GPtrArray *alike = ir_list(ir);
    g_ptr_array_extend(alike, (GPtrArray *)stages, NULL, NULL);
    /* A second round serves those whose only neighbours were single loops too. */
    for (guint turn = 0; turn < 2 * alike->len; turn++) {
        const Stage *flat = alike->pdata[turn % alike->len];
        Expr *length = NULL;
        FOR_EACH (Stage, other, alike)
            length = length || flat->rank != 1 || other->rank != 2 ? length : row_length(flat, other);
        Stage *stage = length ? in_rows(ir, flat, length) : NULL;
        if (stage)
            alike->pdata[turn % alike->len] = stage;
    }
    return alike;
}
