/* Models a kernel together with its annotations, and proves them space by space. */
#include "aecute/model/proofs.h"

#include "aecute/ir/walk.h"
#include "aecute/model/claims.h"
#include "aecute/passes/indices.h"
#include "aecute/passes/passes.h"

/* Replaces each span by the counter of a new loop at `*innermost`, which moves into that loop. */
static Expr *spans_to_loops(Expr *expr, Stmt **innermost)
{
    Ir *ir = expr->type->ir;
    if (expr->kind == EXPR_SPAN) {
        Variable *counter = variable_new(type_index(ir), "span");
        Expr *first = expr->count ? expr->operands[0] : expr_index(ir, -INPUT_LIMIT / 2);
        Expr *last = expr->count ? expr->operands[1] : expr_index(ir, INPUT_LIMIT / 2);
        /* From 0, so that a bound such as y * w + x - 1 is taken apart like any flat subscript. */
        Expr *count = expr_plus(expr_subtract(last, first), 1);
        *innermost = stmt_append(*innermost, stmt_for(counter, expr_index(ir, 0), count, NULL))->body;
        return expr_add(first, expr_variable(counter));
    }
    Expr *operands[expr->count + 1];
    for (int i = 0; i < expr->count; i++)
        operands[i] = spans_to_loops(expr->operands[i], innermost);
    return expr_with_operands(expr, operands);
}

static bool covers_everything(const Expr *region)
{
    Subscript subscripts[MAX_RANK];
    for (int d = 0, rank = access_subscripts(region, subscripts); d < rank; d++)
        if (!expr_is_integer(subscripts[d].index, 0) &&
            (subscripts[d].index->kind != EXPR_SPAN || subscripts[d].index->count))
            return false;
    return expr_contains(region, EXPR_SPAN) &&
           place_of(region).subscripts[region->layout->rank - 1].index->kind == EXPR_SPAN;
}

static void regions_to_loops(Stmt *body, GHashTable *whole)
{
    FOR_EACH_STMT (stmt, body) {
        if (!stmt_is_annotation(stmt, ANNOTATION_READS) && !stmt_is_annotation(stmt, ANNOTATION_WRITES) &&
            !stmt_is_annotation(stmt, ANNOTATION_SHAPE))
            continue;
        FOR_EACH (Expr, region, stmt->arguments) {
            Stmt *innermost = stmt->body;
            Expr *access = spans_to_loops(region, &innermost);
            stmt_append(innermost, stmt_evaluate(access));
            if (covers_everything(region))
                g_hash_table_add(whole, GINT_TO_POINTER(region->layout->origin));
        }
        g_ptr_array_set_size(stmt->arguments, 0);
    }
}

Prover *prover_new(isl_ctx *isl, Ir *ir, const Stmt *body, const GPtrArray *assumptions, Diagnostics *diagnostics)
{
    Stmt *copy = stmt_copy(ir, body);
    GHashTable *whole = ir_table(ir);
    regions_to_loops(copy, whole);
    make_loops_canonical(ir, copy, NULL);
    simplify(ir, copy, NULL, TRUST_FIXED);
    IndexRules rules = {.may_require = true, .loads_fixed = true};
    widen_indices(ir, copy, &rules);
    /* A claim is about the runs in which nothing wraps; the others fall back. */
    stmt_remove_kind(copy, STMT_REQUIRE);
    tidy(ir, copy);
    GHashTable *flat_shapes = split_subscripts(ir, copy, &rules);
    Model *model = model_build(isl, ir, copy, assumptions, true);
    FOR_EACH (Access, region, model->regions)
        region->whole = g_hash_table_contains(whole, GINT_TO_POINTER(region->expr->layout->origin));
    return IR_NEW(ir, Prover, model, flat_shapes, diagnostics, ir_list(ir), ir_list(ir), body);
}

Iteration *iteration_at(Model *model, const Site *marker, Space *space)
{
    Ir *ir = model->ir;
    Iteration *iteration = IR_NEW(ir, Iteration, space, marker, marker->stmt->arguments, ir_list(ir), ir_list(ir));
    g_assert(marker->loop);
    for (Loop *loop = marker->loop; loop; loop = loop->outer)
        for (int i = 0; i < space->count; i++)
            if (space->loops[i] == loop->stmt->origin)
                g_ptr_array_insert(iteration->loops, 0, loop);
    for (guint i = marker->loop->first_access; i < marker->loop->end_access; i++)
        g_ptr_array_add(iteration->accesses, model->accesses->pdata[i]);
    return iteration;
}

static bool has_claims(const Stmt *body)
{
    FOR_EACH_STMT (stmt, body)
        if (stmt->kind == STMT_ANNOTATION && stmt->annotation != ANNOTATION_SPACE &&
            stmt->annotation != ANNOTATION_TILE)
            return true;
    return false;
}

GPtrArray *prove_annotations(isl_ctx *isl, Ir *ir, Stmt *body, const GPtrArray *spaces, const GPtrArray *assumptions,
                             Diagnostics *diagnostics)
{
    if (!has_claims(body))
        return ir_list(ir);
    Prover *prover = prover_new(isl, ir, body, assumptions, diagnostics);
    Model *model = prover->model;
    prove_regions(prover, &(Iteration){NULL, &model->outside, ir_list(ir), ir_list(ir), model->accesses},
                  ANNOTATION_SHAPE);
    FOR_EACH (Site, mark, model->marks) {
        Space *space =
            stmt_is_annotation(mark->stmt, ANNOTATION_SPACE) ? space_of_annotation(spaces, mark->stmt) : NULL;
        if (!space)
            continue;
        const Iteration *iteration = iteration_at(model, mark, space);
        prove_regions(prover, iteration, ANNOTATION_READS);
        prove_regions(prover, iteration, ANNOTATION_WRITES);
        prove_precedence(prover, iteration);
    }
    insert_checks(ir, body, prover->checks);
    return prover->findings;
}
