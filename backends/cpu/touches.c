/* A stage's accesses in the form of <aecute/cpu_queue.h>. */
#include "backends/cpu/touches.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/polynomial.h"

/* A clamped subscript has no slope, so the usual numbers of channels are tried. */
enum { MOST_CHANNELS = 4, GREATEST_SCALE = 1 << 24 };

/* NULL if it varies within the stage, or only memory can tell. */
static Expr *value_at_launch(const Stage *stage, Expr *index)
{
    Expr *fixed = effects_outside_form(stage->draft->model->effects, index);
    return fixed && !expr_contains(fixed, EXPR_ACCESS) && !expr_contains(fixed, EXPR_CHECKED) ? expr_speculated(fixed)
                                                                                              : NULL;
}

static bool follow_axis(const Stage *stage, const Access *access, int d, Touch *touch)
{
    Model *model = stage->draft->model;
    Expr *index = index_on(access->expr, d);
    int axis = followed_axis(stage, index);
    if (axis < 0 || axis == MAX_AXES)
        return false;
    Variable *counter = stage->draft->band[axis]->stmt->variable;
    const Expr *slope = expr_slope(index, counter);
    bool is_linear = slope && slope->kind == EXPR_INTEGER && slope->integer && slope->integer >= -GREATEST_SCALE &&
                     slope->integer <= GREATEST_SCALE;
    for (int scale = is_linear ? (int)slope->integer : 1; scale <= (is_linear ? slope->integer : MOST_CHANNELS);
         scale++) {
        Expr *distance = expr_subtract(index, expr_multiply(expr_index(model->ir, scale), expr_variable(counter)));
        if (!find_reach(model, access, distance, stage->rank, &touch->reach[d])) {
            Expr *far = value_at_launch(stage, expr_collected(distance));
            if (!far)
                continue;
            touch->reach[d] = (Reach){far, far};
            touch->far |= 1U << d;
        }
        touch->axes[d] = axis;
        touch->scales[d] = scale;
        return true;
    }
    return false;
}

static Touch touch_of(const Stage *stage, const Access *access)
{
    const Array *array = access->array;
    Touch touch = {.array = array, .writes = access->writes};
    for (int d = 0; d < array->rank; d++) {
        Expr *fixed = value_at_launch(stage, index_on(access->expr, d));
        if (fixed)
            touch.reach[d] = (Reach){fixed, fixed};
        else if (!follow_axis(stage, access, d, &touch))
            touch.reach[d] = (Reach){expr_variable(array->first[d]), expr_variable(array->last[d])};
    }
    return touch;
}

static bool absorb(Touch *known, const Touch *touch)
{
    bool alike = known->array == touch->array && known->writes == touch->writes && !known->far && !touch->far;
    for (int d = 0; alike && d < touch->array->rank; d++)
        alike = known->axes[d] == touch->axes[d] && known->scales[d] == touch->scales[d] &&
                (touch->scales[d] || expr_equal(known->reach[d].least, touch->reach[d].least));
    for (int d = 0; alike && d < touch->array->rank; d++)
        reach_extend(&known->reach[d], &touch->reach[d]);
    return alike;
}

static bool is_near(const Touch *touch, int d, const Touch *store, int own)
{
    if ((touch->scales[d] < 0) != (store->scales[own] < 0))
        return false;
    if (!(touch->far & 1U << d) && !(store->far & 1U << own))
        return true;
    const Expr *distance = expr_collected(expr_subtract(touch->reach[d].least, store->reach[own].least));
    return distance->kind == EXPR_INTEGER && distance->integer >= -FURTHEST_REACH &&
           distance->integer <= FURTHEST_REACH;
}

/* Whether it stays near the store along the outermost dimension that the store walks, `own`. */
static bool walks_with(const Touch *touch, const Touch *store, int own)
{
    for (int d = 0; d < touch->array->rank; d++)
        if (touch->scales[d] && touch->axes[d] == store->axes[own] && is_near(touch, d, store, own))
            return true;
    return false;
}

/* The outermost dimension on which the access moves with the band, or -1. */
static int outermost_moving(const Stage *stage, const Access *access)
{
    for (int d = 0; d < access->array->rank; d++)
        if (followed_axis(stage, index_on(access->expr, d)) >= 0)
            return d;
    return -1;
}

/* Any choice is right, but only the same in all stages lets them share tiles. */
static void assign_levels(Footprint *footprint, const Touch *touch)
{
    unsigned taken = 0;
    for (int level = 0; level < touch->array->rank; level++) {
        int d = touch->array->rank - 1 - level;
        bool is_new = touch->scales[d] && !(taken & 1U << touch->axes[d]);
        footprint->axes[level] = is_new ? touch->axes[d] : -1;
        taken |= is_new << touch->axes[d];
    }
}

Footprint *footprint_of(Ir *ir, const Stage *stage, const GPtrArray *accesses)
{
    Footprint *footprint = IR_NEW(ir, Footprint, ir_list(ir), {-1, -1, -1, -1, -1}, false);
    Touch store = {0};
    int outermost = -1;
    FOR_EACH (Access, access, accesses) {
        if (!access->writes || access->array->local || footprint->is_local)
            continue;
        store = touch_of(stage, access);
        assign_levels(footprint, &store);
        outermost = outermost_moving(stage, access);
        footprint->is_local = outermost >= 0 && store.scales[outermost];
    }
    FOR_EACH (Access, access, accesses) {
        if (access->array->local)
            continue;
        Touch touch = touch_of(stage, access);
        if (footprint->is_local && outermost_moving(stage, access) >= 0 && touch.array->rank >= stage->rank)
            footprint->is_local = walks_with(&touch, &store, outermost);
        bool absorbed = false;
        FOR_EACH (Touch, known, footprint->touches)
            absorbed = absorbed || absorb(known, &touch);
        if (!absorbed)
            g_ptr_array_add(footprint->touches, ir_copy(ir, &touch, sizeof touch));
    }
    return footprint;
}
