/* Cuts loops around a pivot: the one iteration that stores what all the others read, as in Floyd and Warshall's
 * algorithm. The iterations keep their order, so the pieces are right however pointers overlap. */
#include "aecute/ir/walk.h"
#include "aecute/model/dependences.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/draft.h"
#include "aecute/plan/regions.h"

/* The value of the counter at which a store reaches an element that every iteration reads; or NULL. */
static Expr *find_pivot(const Draft *draft, const Loop *loop)
{
    Model *model = draft->model;
    Conflict conflict = loop->stmt->canonical ? loop_conflict(model, loop, (Leave){0}) : (Conflict){0};
    if (!conflict.source || conflict.source->array != conflict.sink->array ||
        conflict.source->writes == conflict.sink->writes)
        return NULL;
    Expr *stored[MAX_RANK], *read[MAX_RANK];
    access_indices((conflict.source->writes ? conflict.source : conflict.sink)->expr, stored);
    access_indices((conflict.source->writes ? conflict.sink : conflict.source)->expr, read);
    for (int d = 0; d < conflict.source->array->rank; d++) {
        Expr *pivot = expr_collected(expr_subtract(expr_add(read[d], loop->counter->expr), stored[d]));
        if (expr_uses(stored[d], loop->stmt->variable) && !expr_uses_any(pivot, model->effects->changed) &&
            !expr_may_trap(pivot) && !expr_uses_any(pivot, stmt_changed(model->ir, draft->setup)))
            return pivot;
    }
    return NULL;
}

static bool can_cut(GHashTable *changed, const Stmt *loop)
{
    return loop->kind == STMT_FOR && loop->declares && !loop->stop && expr_is_integer(loop->step, 1) &&
           (loop->compare == OP_LESS || loop->compare == OP_LESS_EQUAL) && loop->limit->type == loop->variable->type &&
           loop->variable->type->bytes >= (int)sizeof(int) && !stmt_contains(loop, STMT_ANNOTATION) &&
           !expr_may_trap(loop->value) && !expr_may_trap(loop->limit) && !expr_uses_any(loop->limit, changed) &&
           !expr_uses_any(loop->value, changed) && (loop->variable->type->is_signed || loop->compare == OP_LESS);
}

static Stmt *cut_at(Ir *ir, const Stmt *loop, Expr *pivot)
{
    Expr *first = expr_as_index(loop->value),
         *end = expr_plus(expr_as_index(loop->limit), loop->compare == OP_LESS_EQUAL);
    Stmt *pieces = stmt_block(ir);
    for (int piece = 0; piece < 3; piece++) {
        Stmt *copy = stmt_append(pieces, stmt_copy(ir, loop));
        if (piece > 0)
            copy->value =
                expr_convert(loop->variable->type,
                             expr_binary(OP_MAX, first, expr_binary(OP_MIN, end, expr_plus(pivot, piece - 1))));
        if (piece < 2) {
            copy->compare = OP_LESS;
            copy->limit = expr_binary(OP_MIN, end, expr_plus(pivot, piece));
        }
    }
    return pieces;
}

static void cut_inner_loops(const Draft *draft, GHashTable *changed, Stmt *body)
{
    Ir *ir = draft->planner->ir;
    FOR_EACH (Stmt, inner, body->statements)
        FOR_EACH (Loop, loop, draft->model->loops) {
            bool is_it = loop->depth == 2 && stmt_is_loop(inner) && loop->stmt->origin == inner->origin;
            Expr *pivot = is_it && can_cut(changed, inner) ? find_pivot(draft, loop) : NULL;
            if (pivot)
                *inner = *cut_at(ir, inner, pivot);
        }
}

Stmt *cut_around_pivot(const Draft *draft, const Stmt *loop)
{
    Ir *ir = draft->planner->ir;
    GHashTable *changed = stmt_changed(ir, loop);
    const GPtrArray *loops = draft->model->loops;
    bool is_parallel = draft->rank && !draft->carries[0];
    if (is_parallel || draft->rolled || !loops->len || !stmt_has_loop(loop->body) || !can_cut(changed, loop))
        return NULL;
    Expr *pivot = find_pivot(draft, loops->pdata[0]);
    if (!pivot)
        return NULL;
    Stmt *copy = stmt_duplicate(ir, loop);
    cut_inner_loops(draft, changed, copy->body);
    Stmt *pieces = cut_at(ir, copy, pivot);
    FOR_EACH (Stmt, piece, pieces->statements) {
        const Draft *trial = draft_stage(draft->planner, piece);
        if (!trial->rank || trial->carries[0])
            return NULL;
    }
    return pieces;
}
