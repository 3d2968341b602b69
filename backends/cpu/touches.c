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
    bool is_linear = slope && slope->kind == EXPR_INTEGER && slope->integer > 0 && slope->integer <= GREATEST_SCALE;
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

static bool walks(const Touch *touch, int axis)
{
    for (int d = 0; d < touch->array->rank; d++)
        if (touch->scales[d] && touch->axes[d] == axis && !(touch->far & 1U << d))
            return true;
    return false;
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
    int outermost = -1;
    FOR_EACH (Access, access, accesses) {
        if (!access->writes || access->array->local || outermost >= 0)
            continue;
        Touch touch = touch_of(stage, access);
        assign_levels(footprint, &touch);
        for (int level = 0; level < QUEUE_LEVELS; level++)
            outermost = footprint->axes[level] >= 0 ? footprint->axes[level] : outermost;
    }
    footprint->is_local = outermost >= 0;
    FOR_EACH (Access, access, accesses) {
        if (access->array->local)
            continue;
        Touch touch = touch_of(stage, access);
        bool moves = false, absorbed = false;
        for (int d = 0; d < touch.array->rank; d++)
            moves |= followed_axis(stage, index_on(access->expr, d)) >= 0;
        if (outermost >= 0 && moves && touch.array->rank >= stage->rank && !walks(&touch, outermost))
            footprint->is_local = false;
        FOR_EACH (Touch, known, footprint->touches)
            absorbed = absorbed || absorb(known, &touch);
        if (!absorbed)
            g_ptr_array_add(footprint->touches, ir_copy(ir, &touch, sizeof touch));
    }
    return footprint;
}
