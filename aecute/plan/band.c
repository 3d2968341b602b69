/* Decides which loops are parallel, and which of the outer ones form the band that is cut into tiles. */
#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/model/bounds.h"
#include "aecute/model/dependences.h"
#include "aecute/model/scalars.h"
#include "aecute/passes/passes.h"
#include "aecute/plan/draft.h"
#include "aecute/plan/summaries.h"

/* A loop over channels or coordinates is better unrolled within an iteration than made an axis. */
enum { LONGEST_SHORT_LOOP = 7 };
/* Enough for error diffusion and for Gauss-Seidel stencils of radius 3. */
enum { STEEPEST_SKEW = 3 };

static Leave leave_for(const Draft *draft, const Loop *loop, const GPtrArray *ignored)
{
    int position;
    const Space *space = space_of_loop(draft->planner->spaces, loop->stmt, &position);
    return (Leave){space && space_promises(space, position), ignored};
}

/* All that stands in the way but memory. */
static const char *why_not_counted_freely(Ir *ir, const Stmt *loop)
{
    if (!loop->canonical)
        return "the number of its iterations is not known when it starts";
    if (loop->stop)
        return "it may end early";
    const Scalar *carried = carried_scalar(classify_scalars(ir, loop->body));
    return carried ? ir_format(ir, "each iteration needs the '%s' that the one before left", carried->variable->name)
                   : NULL;
}

/* A scatter may well be a permutation; a histogram, which reads what it writes, is not meant to be one. */
static bool promise_would_help(const Draft *draft, const Loop *loop, const Access *write)
{
    FOR_EACH_PART (part, write->site.stmt->value)
        if (expr_equal(part, write->expr))
            return false;
    return !loop_conflict(draft->model, loop, (Leave){true, NULL}).source;
}

const char *why_in_order(Draft *draft, const Loop *loop)
{
    Ir *ir = draft->planner->ir;
    const char *reason = why_not_counted_freely(ir, loop->stmt);
    if (reason)
        return reason;
    Conflict conflict = loop_conflict(draft->model, loop, leave_for(draft, loop, NULL));
    if (!conflict.source)
        return NULL;
    const Access *source = conflict.source, *sink = conflict.sink;
    bool by_data = source->writes && source->data_depth >= loop->depth && promise_would_help(draft, loop, source);
    return ir_format(ir, "an iteration may %s (line %d) an element of '%s' that an earlier one %s (line %d)%s",
                     sink->writes ? "write" : "read", sink->expr->at.line,
                     describe_whole_array(ir, source->array->name), source->writes ? "wrote" : "read",
                     source->expr->at.line, by_data ? "; if your data rules that out, say AE_INDEPENDENT" : "");
}

void mark_parallel_loops(Draft *draft)
{
    FOR_EACH (Loop, loop, draft->model->loops) {
        if (draft->rolled && loop->depth <= draft->rank)
            continue;
        bool decided = loop->depth <= draft->rank && !draft->summed->len;
        for (int axis = 0; axis < draft->rank; axis++)
            decided = decided && !draft->carries[axis];
        loop->stmt->reason = decided ? NULL : why_in_order(draft, loop);
        loop->stmt->parallel = !loop->stmt->reason;
    }
}

/* A histogram, a single count, or a sum that the user lets regroup. Other sums into arrays have a parallel loop further
 * in. */
static bool can_be_summed(const Draft *draft, const Array *array)
{
    Model *model = draft->model;
    GPtrArray *uses = ir_list(model->ir);
    bool wanted = false;
    FOR_EACH (Access, access, model->accesses)
        if (access->array == array) {
            g_ptr_array_add(uses, access->expr);
            wanted |= access->writes && (access->data_depth > 0 || access->site.stmt->regroups ||
                                         !expr_uses_any(access->expr, model->effects->changed));
        }
    if (!wanted || array->local || array->table || array->element->bytes > 8 || array->element->kind == TYPE_COMPLEX)
        return false;
    Scalar role = classify_elements(model->ir, draft->core, uses);
    return role.role == ROLE_FOLD && role.op == OP_ADD;
}

static bool is_free(Draft *draft, const Loop *loop)
{
    if (why_not_counted_freely(draft->planner->ir, loop->stmt))
        return false;
    GPtrArray *summed = ir_list(draft->planner->ir);
    GPtrArray *ignored = ir_list(draft->planner->ir), *sliced = ir_list(draft->planner->ir);
    g_ptr_array_extend(summed, draft->summed, NULL, NULL);
    g_ptr_array_extend(ignored, draft->summed, NULL, NULL);
    Leave leave = leave_for(draft, loop, ignored);
    for (Conflict conflict; (conflict = loop_conflict(draft->model, loop, leave)).source;) {
        Array *array = conflict.source->array;
        if (loop->depth > 1 || array != conflict.sink->array || list_has(ignored, array))
            return false;
        if (can_be_summed(draft, array))
            g_ptr_array_add(summed, array);
        else if (leave.data_promised && keeps_to_slices(draft, loop, array))
            g_ptr_array_add(sliced, array);
        else
            return false;
        g_ptr_array_add(ignored, array);
    }
    draft->summed = summed;
    draft->sliced = loop->depth == 1 ? sliced : draft->sliced;
    return true;
}

bool may_share_band(const Planner *planner, const Stmt *outer, const Stmt *inner)
{
    int position;
    const Space *space = space_of_loop(planner->spaces, inner, &position);
    const Expr *trips = loop_trips(inner);
    return space == space_of_loop(planner->spaces, outer, &position) &&
           (space || trips->kind != EXPR_INTEGER || trips->integer > LONGEST_SHORT_LOOP);
}

/* The loop that could be the next axis. */
static Loop *next_axis(const Draft *draft, const Loop *outer)
{
    const Stmt *body = outer ? outer->stmt->body : draft->core;
    Loop *loop = body->statements->len == 1 ? model_loop(draft->model, body->statements->pdata[0]) : NULL;
    if (!loop || !loop->stmt->canonical || loop->stmt->stop || loop->depth > MAX_AXES)
        return NULL;
    if (outer && !may_share_band(draft->planner, outer->stmt, loop->stmt))
        return NULL;
    /* The bounding box must be known before the stage, or follow from the outer axes. */
    Interval box;
    Effects *effects = draft->model->effects;
    if (effects_outside_form(effects, loop->stmt->value) && effects_outside_form(effects, loop->stmt->limit))
        return !outer || !(expr_may_trap(loop->stmt->value) || expr_may_trap(loop->stmt->limit)) ? loop : NULL;
    return !loop->data_bounds && value_interval(draft->model, loop->counter->expr, &loop->body, &box) ? loop : NULL;
}

static bool is_wavefront(Draft *draft, int rank, bool as_written)
{
    bool *carries = draft->carries;
    int position;
    const Space *space = space_of_loop(draft->planner->spaces, draft->band[0]->stmt, &position);
    bool promised = as_written && space && space->direct && space->uniform && space->distances->len;
    for (int axis = 0; axis < MAX_AXES; axis++) {
        carries[axis] = false;
        for (guint i = 0; promised && axis < rank && i < space->distances->len; i++) {
            int distance = ((const int *)space->distances->pdata[i])[position + axis];
            promised = distance >= 0;
            carries[axis] |= distance > 0;
        }
    }
    return !why_not_counted_freely(draft->planner->ir, draft->band[rank - 1]->stmt) &&
           band_is_permutable(draft->model, draft->band, rank, (Leave){promised, NULL}, carries);
}

/* Returns how many loops could be axes. */
static int list_axes(Draft *draft)
{
    int nested = 0;
    for (Loop *loop = NULL; (loop = next_axis(draft, loop));)
        draft->band[nested++] = loop;
    return nested;
}

/* Only the innermost two loops: around others, a time loop is better left to the control. */
static bool skew_into_wavefront(Draft *draft)
{
    if (stmt_has_loop(draft->band[1]->stmt->body) || why_not_counted_freely(draft->planner->ir, draft->band[1]->stmt))
        return false;
    for (int factor = 1; factor <= STEEPEST_SKEW; factor++) {
        Draft *skewed = skewed_draft(draft, factor);
        if (list_axes(skewed) == 2 && is_wavefront(skewed, 2, false)) {
            *draft = *skewed;
            return true;
        }
    }
    return false;
}

void choose_band(Draft *draft)
{
    int nested = list_axes(draft);
    while (draft->rank < nested && is_free(draft, draft->band[draft->rank]))
        draft->rank++;
    if (draft->rank || draft_recurrence(draft))
        return;
    /* With a parallel loop right inside, running the outer one in order costs less than a wavefront. */
    if (nested < 2 || !why_in_order(draft, draft->band[1]))
        return;
    draft->rank = is_wavefront(draft, 2, true) || skew_into_wavefront(draft) ? 2 : 0;
    for (int axis = draft->rank; axis < MAX_AXES; axis++)
        draft->carries[axis] = false;
}
