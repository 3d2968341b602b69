/* The bounds of one dimension of a region. isl bounds each piece of an access by itself; their hull is left to run
 * time, where it is a few minima and maxima. */
#include "aecute/plan/region_bounds.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/polynomial.h"

/* Two accesses further apart than this are kept apart. */
enum { NEAR = 32 };

typedef struct {
    isl_set *values;
    Bounds bounds;
} Known;

struct Bounder {
    Model *model;
    const Stage *stage;
    isl_set *context;
    Ring *ring;
    GPtrArray *known; /* Known: the accesses of a stencil have few different dimensions */
};

Bounder *bounder_new(Model *model, const Stage *stage, isl_set *context)
{
    return IR_NEW(model->ir, Bounder, model, stage, context, ring_new(model->ir), ir_list(model->ir));
}

isl_set *set_of_dimension(isl_set *cells, int dimension)
{
    if (!cells)
        return NULL;
    int rank = isl_set_dim(cells, isl_dim_set);
    isl_set *values = isl_set_project_out(isl_set_copy(cells), isl_dim_set, dimension + 1, rank - dimension - 1);
    return isl_set_project_out(values, isl_dim_set, 0, dimension);
}

static unsigned axes_of(const Stage *stage, const Expr *expr)
{
    unsigned axes = 0;
    for (int axis = 0; axis < stage->rank; axis++)
        if (expr_uses(expr, stage->axes[axis].tile_first) || expr_uses(expr, stage->axes[axis].tile_end))
            axes |= 1U << axis;
    return axes;
}

static const Polynomial *difference(Bounder *bounder, Expr *a, Expr *b)
{
    return polynomial_add(polynomial_of(bounder->ring, a), -1, polynomial_of(bounder->ring, b));
}

static bool is_constant(const Polynomial *polynomial, int64_t *value)
{
    if (!polynomial || (polynomial->count && polynomial->terms[0].degree))
        return false;
    *value = polynomial->count ? polynomial->terms[0].coefficient : 0;
    return true;
}

/* One interval over both, if that needs no choice at run time; else NULL. */
static Interval *joined(Bounder *bounder, const Interval *a, const Interval *b)
{
    int64_t firsts, lasts;
    if (!expr_equal(a->nonempty, b->nonempty) || !is_constant(difference(bounder, a->first, b->first), &firsts) ||
        !is_constant(difference(bounder, a->last, b->last), &lasts))
        return NULL;
    return IR_NEW(bounder->model->ir, Interval, .nonempty = a->nonempty, firsts < 0 ? a->first : b->first,
                  lasts > 0 ? a->last : b->last);
}

static void add_interval(Bounder *bounder, GPtrArray *intervals, Interval *interval)
{
    for (guint i = 0; i < intervals->len; i++) {
        Interval *both = joined(bounder, intervals->pdata[i], interval);
        if (both) {
            intervals->pdata[i] = both;
            return;
        }
    }
    g_ptr_array_add(intervals, interval);
}

void bounds_extend(Bounder *bounder, Bounds *bounds, const Bounds *other)
{
    if (!bounds->intervals || !other->intervals) {
        *bounds = (Bounds){0};
        return;
    }
    GPtrArray *intervals = ir_list(bounder->model->ir);
    g_ptr_array_extend(intervals, bounds->intervals, NULL, NULL);
    FOR_EACH (Interval, interval, other->intervals)
        add_interval(bounder, intervals, interval);
    *bounds = (Bounds){intervals, bounds->axes | other->axes, bounds->loose || other->loose};
}

/* Of one convex piece: isl is slow to find the extremes of a union. */
static Bounds piece_bounds(Bounder *bounder, isl_set *values)
{
    Model *model = bounder->model;
    FOR_EACH (Known, known, bounder->known)
        if (isl_set_plain_is_equal(known->values, values) == isl_bool_true)
            return known->bounds;
    Bounds bounds = {0};
    Interval interval;
    model_renew_budget(model);
    if (set_interval(model, values, 0, bounder->context, &interval)) {
        bounds.intervals = ir_list(model->ir);
        bounds.loose = interval.loose;
        bounds.axes = axes_of(bounder->stage, interval.first) | axes_of(bounder->stage, interval.last);
        g_ptr_array_add(bounds.intervals, ir_copy(model->ir, &interval, sizeof interval));
    }
    g_ptr_array_add(bounder->known, IR_NEW(model->ir, Known, values, bounds));
    return bounds;
}

/* As under `if (j != i)`, which would make every tile's bounds differ for the sake of one element. */
static bool lacks_only_one(Model *model, isl_set *hull, isl_set *values)
{
    isl_set *gaps = isl_set_intersect_params(isl_set_copy(hull), isl_set_params(isl_set_copy(values)));
    gaps = model_keep(model, isl_set_subtract(gaps, isl_set_copy(values)));
    bool lacks = isl_set_is_empty(gaps) == isl_bool_false && isl_set_is_singleton(gaps) == isl_bool_true;
    model_renew_budget(model);
    return lacks;
}

Bounds bounds_of(Bounder *bounder, isl_set *cells, int dimension)
{
    Model *model = bounder->model;
    model_renew_budget(model);
    isl_set *exact = model_keep(model, set_of_dimension(cells, dimension));
    /* Exact bounds on remainders would be pages long, and save an element or two. */
    isl_set *values = model_keep(model, isl_set_coalesce(isl_set_remove_divs(isl_set_copy(exact))));
    bool loose = isl_set_is_subset(values, exact) != isl_bool_true;
    bool has_pieces = isl_set_n_basic_set(values) > 1;
    isl_set *hull = loose || has_pieces
                        ? model_keep(model, isl_set_from_basic_set(isl_set_simple_hull(isl_set_copy(values))))
                        : NULL;
    if (!loose && has_pieces && !(loose = lacks_only_one(model, hull, values)))
        hull = NULL;
    isl_basic_set_list *pieces =
        isl_set_get_basic_set_list(hull && isl_set_is_bounded(hull) == isl_bool_true ? hull : values);
    Bounds bounds = {pieces ? ir_list(model->ir) : NULL, 0, loose};
    for (int i = 0; bounds.intervals && i < isl_basic_set_list_size(pieces); i++) {
        model_renew_budget(model);
        isl_set *piece = model_keep(model, isl_set_from_basic_set(isl_basic_set_list_get_at(pieces, i)));
        Bounds more = piece_bounds(bounder, piece);
        bounds_extend(bounder, &bounds, &more);
    }
    isl_basic_set_list_free(pieces);
    if (bounds.intervals && !bounds.intervals->len) {
        Expr *zero = expr_index(model->ir, 0);
        g_ptr_array_add(bounds.intervals,
                        IR_NEW(model->ir, Interval, .nonempty = expr_bool(model->ir, false), zero, zero));
    }
    return bounds;
}

Bounds bounds_at(Expr *index)
{
    Ir *ir = index->type->ir;
    Bounds bounds = {.intervals = ir_list(ir)};
    g_ptr_array_add(bounds.intervals, IR_NEW(ir, Interval, .nonempty = expr_bool(ir, true), index, index));
    return bounds;
}

static bool is_linear(const Expr *expr)
{
    FOR_EACH_PART (part, expr)
        if (part->kind == EXPR_SELECT || expr_is_binary(part, OP_MIN) || expr_is_binary(part, OP_MAX))
            return false;
    return true;
}

/* Far apart are `a[i]` and `a[i + n]`, `a[i + 1000]`, `a[2 * i]` or `a[n - i]`; but not a window or a clamp around `i`.
 */
static bool intervals_are_near(Bounder *bounder, const Interval *a, const Interval *b)
{
    if (!is_linear(a->first) || !is_linear(b->first) || !is_linear(a->last) || !is_linear(b->last))
        return true;
    const Polynomial *firsts = difference(bounder, a->first, b->first), *lasts = difference(bounder, a->last, b->last);
    int64_t first, last;
    if (is_constant(firsts, &first) && is_constant(lasts, &last))
        return MIN(first, last) <= NEAR && MAX(first, last) >= -NEAR;
    return firsts && !axes_of(bounder->stage, polynomial_expr(firsts)) &&
           !is_constant(polynomial_add(firsts, -1, lasts), &first);
}

bool bounds_are_near(Bounder *bounder, const Bounds *a, const Bounds *b)
{
    if (!a->intervals || !b->intervals)
        return true;
    FOR_EACH (Interval, one, a->intervals)
        FOR_EACH (Interval, other, b->intervals)
            if (a->axes == b->axes && intervals_are_near(bounder, one, other))
                return true;
    return false;
}

static bool is_beyond(Bounder *bounder, Expr *first, Expr *last)
{
    int64_t gap;
    return is_constant(difference(bounder, first, last), &gap) && gap > 0;
}

bool bounds_are_apart(Bounder *bounder, const Bounds *bounds, int axis)
{
    const Interval *own = bounds->intervals->pdata[0];
    Variable *start = bounder->stage->axes[axis].tile_first;
    Expr *next = expr_variable(bounder->stage->axes[axis].tile_end);
    return bounds->intervals->len == 1 && (is_beyond(bounder, expr_replace(own->first, start, next), own->last) ||
                                           is_beyond(bounder, own->first, expr_replace(own->last, start, next)));
}

void bounds_as_expressions(const Bounds *bounds, Expr **first, Expr **last)
{
    *first = *last = NULL;
    for (guint i = 0; bounds->intervals && i < bounds->intervals->len; i++) {
        const Interval *interval = bounds->intervals->pdata[i];
        Ir *ir = interval->first->type->ir;
        int64_t beyond = bounds->intervals->len == 1 ? 1 : INT64_MAX;
        Expr *low = expr_select(interval->nonempty, interval->first, expr_index(ir, beyond));
        Expr *high = expr_select(interval->nonempty, interval->last, expr_index(ir, -beyond));
        *first = i ? expr_binary(OP_MIN, *first, low) : low;
        *last = i ? expr_binary(OP_MAX, *last, high) : high;
    }
}
