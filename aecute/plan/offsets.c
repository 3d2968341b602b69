/* Finds when a loop that uses two parts of one array is parallel: if they are at offsets that only the run knows, as
 * the levels of a pyramid are, it depends on whether they meet. */
#include "aecute/ir/walk.h"
#include "aecute/model/affine.h"
#include "aecute/model/bounds.h"
#include "aecute/model/dependences.h"
#include "aecute/model/scalars.h"
#include "aecute/model/symbols.h"
#include "aecute/passes/passes.h"
#include "aecute/plan/draft.h"

/* A loop that is parallel only while it is shorter than this has a dependence at a fixed distance. */
enum { MANY_ITERATIONS = 256 };

/* Whether all the loops can be long while the parts do not meet. */
static bool may_be_long_elsewhere(Model *model, isl_set *meeting)
{
    bool exact = true;
    isl_set *where = isl_set_subtract(isl_set_copy(model->outside.domain), isl_set_copy(meeting));
    FOR_EACH (Loop, loop, model->loops) {
        Expr *trips = loop->stmt->canonical ? loop_trips(loop->stmt) : NULL;
        if (!trips || (loop->outer && trips->kind == EXPR_INTEGER))
            continue;
        Expr *is_long = expr_binary(OP_GREATER_EQUAL, trips, expr_index(model->ir, MANY_ITERATIONS));
        isl_set *turns = isl_set_intersect(affine_condition(model, is_long, true, &loop->body, false, &exact),
                                           isl_set_copy(loop->body.domain));
        where = isl_set_intersect(where, set_projected(turns, 1, false));
    }
    where = set_with_ranges(model, where);
    bool is_possible = exact && isl_set_is_empty(where) == isl_bool_false;
    isl_set_free(where);
    return is_possible;
}

Expr *when_parts_lie_apart(const Draft *draft)
{
    Model *model = draft->model;
    const Loop *loop = draft->rank ? NULL : draft->band[0];
    if (!loop || carried_scalar(classify_scalars(model->ir, loop->stmt->body)))
        return NULL;
    isl_set *meeting = inputs_that_conflict(model, loop);
    model_renew_budget(model);
    if (!meeting || !may_be_long_elsewhere(model, meeting))
        return NULL;
    Interval interval;
    isl_set *zero = isl_set_intersect_params(isl_set_from_pw_aff(constant_value(model, 0)), isl_set_copy(meeting));
    if (!set_interval(model, model_keep(model, zero), 0, model->outside.domain, &interval) || interval.loose)
        return NULL;
    Expr *apart = expr_not(interval.nonempty);
    bool can_be_tested =
        expr_is_small(apart) && !expr_may_trap(apart) && !expr_uses_any(apart, stmt_changed(model->ir, draft->setup));
    return can_be_tested ? apart : NULL;
}
