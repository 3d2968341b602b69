/* Plans a recurrence within a tile, with the tests that the tile's own guard leaves open. */
#include "aecute/plan/nested.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/draft.h"

static Expr *span_of(const Array *array, int d)
{
    return expr_plus(expr_subtract(expr_variable(array->last[d]), expr_variable(array->first[d])), 1);
}

static Expr *address_at(const Array *array, Variable *index)
{
    return expr_add(expr_plus(expr_as_index(array->base), array->offset),
                    expr_multiply(expr_variable(index), array->strides[0]));
}

static Expr *lies_before(const Array *a, const Array *b)
{
    return expr_binary(OP_LESS_EQUAL, expr_plus(address_at(a, a->last[0]), a->element->bytes),
                       address_at(b, b->first[0]));
}

static bool is_plain_row(const Array *array)
{
    return !array->table && array->rank == 1 && array->strides[0]->kind == EXPR_INTEGER &&
           array->strides[0]->integer > 0;
}

static bool is_guarded(const Stage *outer, const Array *array)
{
    while (array->table)
        array = array->table;
    FOR_EACH (Array, tested, outer->arrays)
        if (tested->base && expr_equal(tested->base, array->base))
            return true;
    return false;
}

/* Any pointer that the outer guard does not know leads into the tile's own objects. */
static bool are_known_apart(const Stage *outer, const Array *a, const Array *b)
{
    return a->temporary || b->temporary || a->family == b->family || is_guarded(outer, a) || is_guarded(outer, b);
}

/* NULL if it cannot be tested. */
static Expr *rows_lie_apart(Ir *ir, const Array *array)
{
    if (array->rank < 2 || array->table)
        return array->rank <= 2 ? expr_bool(ir, true) : NULL;
    Expr *apart = expr_binary(OP_GREATER, array->strides[array->rank - 1], expr_index(ir, 0));
    for (int d = 1; d < array->rank; d++)
        apart = expr_and(apart, expr_binary(OP_LESS_EQUAL, expr_multiply(span_of(array, d), array->strides[d]),
                                            array->strides[d - 1]));
    return apart;
}

static Expr *arrays_lie_apart(Ir *ir, const Stage *outer, const Stage *stage)
{
    Expr *apart = expr_bool(ir, true);
    FOR_EACH (Array, written, stage->arrays) {
        Expr *rows = written->written ? rows_lie_apart(ir, written) : apart;
        if (!rows)
            return NULL;
        apart = written->written ? expr_and(apart, rows) : apart;
        for (guint i = 0; written->written && i < stage->arrays->len; i++) {
            const Array *other = stage->arrays->pdata[i];
            if (are_known_apart(outer, written, other))
                continue;
            if (!is_plain_row(written) || !is_plain_row(other))
                return NULL;
            Expr *is_empty = expr_binary(OP_LESS_EQUAL, expr_binary(OP_MIN, span_of(written, 0), span_of(other, 0)),
                                         expr_index(ir, 0));
            apart =
                expr_and(apart, expr_or(is_empty, expr_or(lies_before(written, other), lies_before(other, written))));
        }
    }
    return apart;
}

Nested *plan_nested_recurrence(Ir *ir, const Stage *outer, Stmt *block, const Stmt *loop)
{
    if (!outer->draft || loop->kind != STMT_FOR || loop->parallel || !stmt_has_loop(loop->body))
        return NULL;
    Planner *planner =
        IR_NEW(ir, Planner, .ir = ir, .isl = outer->draft->planner->isl, .body = block,
               .effects = effects_of(ir, block, block), .spaces = ir_list(ir), .assumptions = ir_list(ir),
               .scratch = ir_list(ir), .specializations = ir_list(ir), .counters = ir_list(ir));
    Draft *draft = draft_stage(planner, loop);
    Stage *stage = draft->rolled ? build_stage(draft, loop) : NULL;
    Expr *holds = stage && !stage->obstacle && !stage->guesses && !stmt_has_loop(stage->setup)
                      ? arrays_lie_apart(ir, outer, stage)
                      : NULL;
    if (!holds)
        return NULL;
    FOR_EACH (Stmt, stmt, stage->setup->statements)
        if (stmt->kind == STMT_REQUIRE) {
            holds = expr_and(stmt->value, holds);
            g_ptr_array_remove(stage->setup->statements, stmt);
        }
    return stmt_contains(stage->setup, STMT_REQUIRE) ? NULL : IR_NEW(ir, Nested, stage, holds);
}
