/* How far from its own iteration an access reaches. */
#include "aecute/plan/reach.h"

#include "aecute/ir/walk.h"
#include "aecute/model/affine.h"
#include "aecute/model/bounds.h"
#include "aecute/model/symbols.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"

#include <isl/ilp.h>
#include <isl/val.h>

/* A bound that is not a constant is tried with these values, to tell a radius from a size. */
enum { TYPICAL_RADIUS = 2, TYPICAL_SIZE = 10000 };

Expr *index_on(const Expr *access, int dimension)
{
    Subscript subscripts[MAX_RANK];
    access_subscripts(access, subscripts);
    return subscripts[dimension].index;
}

static Expr *small_constant(Ir *ir, isl_val *value)
{
    bool small = isl_val_is_int(value) == isl_bool_true && isl_val_cmp_si(value, FURTHEST_REACH) <= 0 &&
                 isl_val_cmp_si(value, -FURTHEST_REACH) >= 0;
    Expr *constant = small ? expr_index(ir, isl_val_get_num_si(value)) : NULL;
    isl_val_free(value);
    return constant;
}

static Reach constant_reach(Model *model, const Access *access, Expr *distance)
{
    model_renew_budget(model);
    isl_set *values = isl_set_from_pw_aff(affine_value(model, distance, &access->site));
    values = model_keep(model, isl_set_intersect_params(values, isl_set_copy(access->site.domain)));
    return (Reach){small_constant(model->ir, isl_set_dim_min_val(isl_set_copy(values), 0)),
                   small_constant(model->ir, isl_set_dim_max_val(isl_set_copy(values), 0))};
}

static bool is_radius(const Model *model, const Access *access, int band_rank, const Variable *variable)
{
    for (const Loop *loop = access->site.loop; loop && loop->depth > band_rank; loop = loop->outer)
        if (loop->stmt->canonical &&
            expr_uses(expr_collected(effects_expand(model->effects, loop_trips(loop->stmt))), variable))
            return true;
    return false;
}

static bool is_typically_small(const Model *model, const Access *access, int band_rank, Expr *bound)
{
    GHashTable *values = ir_table(model->ir);
    FOR_EACH_PART (part, bound) {
        if (part->kind != EXPR_VARIABLE || part->type->kind != TYPE_INTEGER)
            continue;
        int typical = is_radius(model, access, band_rank, part->variable) ? TYPICAL_RADIUS : TYPICAL_SIZE;
        g_hash_table_insert(values, part->variable, expr_convert(part->type, expr_index(model->ir, typical)));
    }
    const Expr *typical = expr_substitute(bound, values);
    return typical->kind == EXPR_INTEGER && ABS(typical->integer) <= FURTHEST_REACH;
}

bool find_reach(Model *model, const Access *access, Expr *distance, int band_rank, Reach *reach)
{
    distance = expr_collected(distance);
    if (distance->kind == EXPR_INTEGER) {
        *reach = (Reach){distance, distance};
        return ABS(distance->integer) <= FURTHEST_REACH;
    }
    *reach = constant_reach(model, access, distance);
    if (reach->least && reach->most)
        return true;
    Interval interval;
    if (access->data_depth >= 0 || !value_interval(model, distance, &access->site, &interval))
        return false;
    Expr *zero = expr_index(model->ir, 0);
    if (!reach->least)
        reach->least = expr_select(interval.nonempty, interval.first, zero);
    if (!reach->most)
        reach->most = expr_select(interval.nonempty, interval.last, zero);
    return is_typically_small(model, access, band_rank, reach->least) &&
           is_typically_small(model, access, band_rank, reach->most);
}

int followed_axis(const Stage *stage, Expr *index)
{
    index = effects_expand(stage->draft->model->effects, index);
    int followed = -1;
    for (int axis = 0; axis < stage->rank; axis++)
        if (expr_uses(index, stage->draft->band[axis]->stmt->variable))
            followed = followed < 0 ? axis : MAX_AXES;
    return followed;
}

Expr *extreme_of(Op op, Expr *known, Expr *value)
{
    return !known || expr_equal(known, value) ? value : expr_binary(op, known, value);
}

void reach_extend(Reach *reach, const Reach *other)
{
    *reach = (Reach){extreme_of(OP_MIN, reach->least, other->least), extreme_of(OP_MAX, reach->most, other->most)};
}
