/* Finds the stages whose tiles should be narrow strips, so that the rows which they cross stay in the cache. */
#include "backends/cpu/crossing.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/draft.h"
#include "backends/common/vector.h"

enum { LINE_BYTES = 64 };

static int inner_axis(const Stage *stage, const Stmt *code, const int *multiples)
{
    if (MAX(multiples[0], multiples[1]) > 1)
        return multiples[1] >= multiples[0];
    FOR_EACH_STMT (loop, code)
        if (loop->kind == STMT_FOR && loop->canonical)
            return expr_uses(loop->limit, stage->axes[0].tile_end);
    return 1;
}

/* Most tiles of a strip would miss a band around the diagonal. */
static bool is_banded(const Draft *draft)
{
    const Stmt *inner = draft->band[1]->stmt;
    const Variable *outer = draft->band[0]->stmt->variable;
    return expr_uses(effects_expand(draft->model->effects, inner->value), outer) &&
           expr_uses(effects_expand(draft->model->effects, inner->limit), outer);
}

static bool stays_in_line(const Expr *step)
{
    return step && step->kind == EXPR_INTEGER && ABS(step->integer) < LINE_BYTES;
}

int crossing_axis(const Stage *stage, const Stmt *code, const int *multiples)
{
    const Draft *draft = stage->draft;
    if (!draft || stage->rank != 2 || stage->axes[0].carries || stage->axes[1].carries || is_banded(draft) ||
        stmt_has_loop(draft->band[1]->stmt->body))
        return -1;
    int inner = inner_axis(stage, code, multiples);
    const Variable *across = draft->band[inner]->stmt->variable, *along = draft->band[!inner]->stmt->variable;
    FOR_EACH (Access, access, draft->model->accesses)
        if (expr_uses(access->expr, across) && expr_uses(access->expr, along) &&
            stays_in_line(access_step(access->expr, along)) && !stays_in_line(access_step(access->expr, across)))
            return inner;
    return -1;
}
