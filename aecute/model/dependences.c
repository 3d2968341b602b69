/* Which iterations of a loop touch the same memory. */
#include "aecute/model/dependences.h"

#include "aecute/ir/walk.h"
#include "aecute/model/affine.h"
#include "aecute/model/scalars.h"
#include "aecute/model/symbols.h"

/* The questions that one loop may ask of isl. */
enum { MAX_PAIRS = 1500 };

isl_set *same_element(const Access *source, const Access *sink, int depth)
{
    return isl_set_intersect(set_primed(isl_set_copy(source->cells), depth), isl_set_copy(sink->cells));
}

isl_set *counter_order(const Loop *loop, Op relation)
{
    isl_pw_aff *primed = symbol_primed_value(loop->counter), *plain = symbol_value(loop->counter);
    if (relation == OP_EQUAL)
        return isl_pw_aff_eq_set(primed, plain);
    return relation == OP_LESS ? isl_pw_aff_lt_set(primed, plain) : isl_pw_aff_gt_set(primed, plain);
}

isl_set *runs_before(const Model *model, const Loop *innermost, int depth, bool or_same)
{
    isl_set *before = isl_pw_aff_eq_set(constant_value(model, or_same), constant_value(model, true));
    for (const Loop *loop = innermost; loop && loop->depth >= depth; loop = loop->outer)
        before = isl_set_union(counter_order(loop, OP_LESS), isl_set_intersect(counter_order(loop, OP_EQUAL), before));
    return before;
}

isl_set *precedes_on_element(const Model *model, const Access *source, const Access *sink, int depth)
{
    const Loop *shared = source->site.loop;
    while (shared && !loop_encloses(shared, &sink->site))
        shared = shared->outer;
    return isl_set_intersect_params(same_element(source, sink, depth),
                                    runs_before(model, shared, depth, source->order < sink->order));
}

static bool is_repeat(const GPtrArray *accesses, const Access *access)
{
    FOR_EACH (Access, other, accesses)
        if (other->site.domain == access->site.domain && other->writes >= access->writes && other->data_depth < 0 &&
            other->array == access->array && isl_set_plain_is_equal(other->cells, access->cells) == isl_bool_true)
            return true;
    return false;
}

static bool may_be_written(Model *model, const Loop *loop, const Access *access)
{
    FOR_EACH (Expr, store, loop->effects->stores)
        if (effects_may_meet(model->effects, access->expr, store))
            return true;
    return false;
}

static Expr *drop_check(Expr *expr, void *unused)
{
    (void)unused;
    return expr->kind == EXPR_CHECKED ? expr->operands[0] : expr;
}

static Expr *without_checks(Expr *expr)
{
    return expr_rewrite(expr, drop_check, NULL);
}

/* A promise is about values, so a read must still come before a later write; unless the two writes would meet too. */
static bool is_also_written(const Loop *loop, const Access *read)
{
    FOR_EACH (Expr, store, loop->effects->stores)
        if (expr_equal(without_checks(store), without_checks(read->expr)))
            return true;
    return false;
}

bool is_accumulated(const Model *model, const Loop *loop, const Array *array)
{
    GPtrArray *uses = ir_list(model->ir);
    bool by_leave = true, read = false;
    for (guint i = loop->first_access; i < loop->end_access; i++) {
        const Access *access = model->accesses->pdata[i];
        if (access->array != array)
            continue;
        g_ptr_array_add(uses, access->expr);
        read |= !access->writes;
        by_leave = by_leave && (access->writes ? access->site.stmt->regroups : is_also_written(loop, access));
    }
    if (!read || by_leave)
        return read;
    Role role = classify_elements(model->ir, loop->stmt->body, uses).role;
    return role != ROLE_CARRIED && role != ROLE_LAST;
}

/* R need not cover a reduction, so a promise says nothing about the elements that iterations accumulate into. */
static GPtrArray *promised_arrays(const Model *model, const Loop *loop, const GPtrArray *accesses)
{
    GPtrArray *written = ir_list(model->ir), *promised = ir_list(model->ir);
    FOR_EACH (Access, access, accesses)
        if (access->writes)
            list_add_once(written, access->array);
    FOR_EACH (Array, array, written)
        if (!is_accumulated(model, loop, array))
            g_ptr_array_add(promised, array);
    return promised;
}

/* The pairs worth a question, or NULL if they are too many. */
static GPtrArray *candidate_pairs(Model *model, const Loop *loop, Leave leave)
{
    GPtrArray *accesses = ir_list(model->ir), *pairs = ir_list(model->ir);
    for (int writes = 1; writes >= 0; writes--)
        for (guint i = loop->first_access; i < loop->end_access; i++) {
            Access *access = model->accesses->pdata[i];
            if (access->writes == writes && array_private_depth(model, access) < loop->depth &&
                !(leave.ignored && list_has(leave.ignored, access->array)) && may_be_written(model, loop, access) &&
                !is_repeat(accesses, access))
                g_ptr_array_add(accesses, access);
        }
    const GPtrArray *trusted = leave.data_promised ? promised_arrays(model, loop, accesses) : ir_list(model->ir);
    FOR_EACH (Access, source, accesses)
        FOR_EACH (Access, sink, accesses) {
            bool promised = source->array == sink->array && list_has(trusted, source->array) &&
                            MAX(source->data_depth, sink->data_depth) >= loop->depth &&
                            (source->writes || is_also_written(loop, source));
            if (!(source->writes || sink->writes) || promised ||
                !effects_may_meet(model->effects, source->expr, sink->expr))
                continue;
            if (pairs->len == MAX_PAIRS)
                return NULL;
            g_ptr_array_add(pairs, IR_NEW(model->ir, Conflict, source, sink));
        }
    return pairs;
}

/* Subscripts can be compared only within one array, reached through one pointer. */
static bool are_comparable(const Loop *loop, const Conflict *pair)
{
    const Array *array = pair->source->array;
    while (array->table)
        array = array->table;
    return pair->source->array == pair->sink->array && effects_outside_form(loop->effects, array->base);
}

Conflict loop_conflict(Model *model, const Loop *loop, Leave leave)
{
    const GPtrArray *pairs = candidate_pairs(model, loop, leave);
    if (!pairs) {
        const Access *any = model->accesses->pdata[loop->first_access];
        return (Conflict){any, any};
    }
    FOR_EACH (Conflict, pair, pairs) {
        model_renew_budget(model);
        if (!are_comparable(loop, pair) ||
            !set_is_empty(isl_set_intersect_params(same_element(pair->source, pair->sink, loop->depth),
                                                   counter_order(loop, OP_LESS))))
            return *pair;
    }
    return (Conflict){NULL, NULL};
}

isl_set *inputs_that_conflict(Model *model, const Loop *loop)
{
    enum { MOST_PAIRS = 32, MOST_CASES = 4 };
    const GPtrArray *pairs = candidate_pairs(model, loop, (Leave){0});
    if (!pairs || pairs->len > MOST_PAIRS)
        return NULL;
    model_renew_budget(model);
    isl_set *inputs = isl_pw_aff_ne_set(constant_value(model, 0), constant_value(model, 0));
    FOR_EACH (Conflict, pair, pairs) {
        if (!are_comparable(loop, pair) || MAX(pair->source->data_depth, pair->sink->data_depth) >= 0)
            return isl_set_free(inputs);
        isl_set *meeting =
            isl_set_intersect_params(same_element(pair->source, pair->sink, loop->depth), counter_order(loop, OP_LESS));
        inputs = isl_set_union(inputs, isl_set_remove_divs(set_projected(isl_set_params(meeting), loop->depth, false)));
    }
    inputs = model_keep(model, isl_set_coalesce(inputs));
    return isl_set_n_basic_set(inputs) <= MOST_CASES
               ? inputs
               : model_keep(model, isl_set_from_basic_set(isl_set_simple_hull(isl_set_copy(inputs))));
}

/* Where `inner` is at a turn that it also has in the primed iteration of `outer`. */
static isl_set *within_earlier_limit(Model *model, const Loop *outer, const Loop *inner, int64_t growth)
{
    isl_pw_aff *between = isl_pw_aff_sub(symbol_value(outer->counter), symbol_primed_value(outer->counter));
    isl_pw_aff *earlier = isl_pw_aff_sub(affine_value(model, inner->stmt->limit, &outer->body),
                                         isl_pw_aff_mul(between, constant_value(model, growth)));
    return isl_pw_aff_lt_set(symbol_value(inner->counter), earlier);
}

bool may_start_early(Model *model, const Loop *outer, const Loop *inner, int64_t growth)
{
    if ((outer->end_access - outer->first_access) * (inner->end_access - outer->first_access) > MAX_PAIRS)
        return false;
    for (guint from = outer->first_access; from < outer->end_access; from++)
        for (guint to = outer->first_access; to < inner->end_access; to++) {
            Conflict pair = {model->accesses->pdata[from], model->accesses->pdata[to]};
            if (!(pair.source->writes || pair.sink->writes) ||
                !effects_may_meet(model->effects, pair.source->expr, pair.sink->expr))
                continue;
            if (!are_comparable(outer, &pair))
                return false;
            model_renew_budget(model);
            isl_set *meeting = isl_set_intersect_params(same_element(pair.source, pair.sink, outer->depth),
                                                        counter_order(outer, OP_LESS));
            if (to >= inner->first_access)
                meeting = isl_set_intersect_params(meeting, within_earlier_limit(model, outer, inner, growth));
            if (!set_is_empty(meeting))
                return false;
        }
    return true;
}

bool is_reached_only_so(Model *model, const Loop *loop, const Access *element)
{
    for (guint i = loop->first_access; i < loop->end_access; i++) {
        Conflict pair = {element, model->accesses->pdata[i]};
        if (expr_equal(element->expr, pair.sink->expr) ||
            !effects_may_meet(model->effects, element->expr, pair.sink->expr))
            continue;
        model_renew_budget(model);
        if (!are_comparable(loop, &pair) || !set_is_empty(same_element(element, pair.sink, loop->depth)))
            return false;
    }
    return true;
}

bool band_is_permutable(Model *model, Loop *const *band, int count, Leave leave, bool *carries)
{
    const GPtrArray *pairs = candidate_pairs(model, band[0], leave);
    if (!pairs)
        return false;
    FOR_EACH (Conflict, pair, pairs) {
        if (!are_comparable(band[0], pair))
            return false;
        model_renew_budget(model);
        isl_set *dependent =
            model_keep(model, isl_set_intersect_params(same_element(pair->source, pair->sink, band[0]->depth),
                                                       runs_before(model, band[count - 1], band[0]->depth, false)));
        for (int axis = 0; axis < count; axis++) {
            if (!set_is_empty(isl_set_intersect_params(isl_set_copy(dependent), counter_order(band[axis], OP_GREATER))))
                return false;
            carries[axis] =
                carries[axis] ||
                !set_is_empty(isl_set_intersect_params(isl_set_copy(dependent), counter_order(band[axis], OP_LESS)));
        }
    }
    return true;
}
