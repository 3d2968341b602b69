/* Whether the rows that flat subscripts suggested are really rows. */
#include "aecute/model/rows.h"

#include "aecute/ir/walk.h"
#include "aecute/model/affine.h"
#include "aecute/model/symbols.h"
#include "aecute/passes/polynomial.h"

#include <isl/val.h>

/* The border that the other rows may leave out. */
enum { MARGIN = 8 };

static bool is_in_first_rows(const Access *access)
{
    Subscript subscripts[MAX_RANK];
    int rank = access_subscripts(access->expr, subscripts);
    return subscripts[rank - 2].index->kind == EXPR_INTEGER && subscripts[rank - 1].index->kind != EXPR_INTEGER;
}

/* The cells of all accesses, or of those that are, or are not, in the first rows. Owned by the arena. */
static isl_set *cells_of(Model *model, const Array *array, bool first_rows, bool other_rows)
{
    isl_set *cells = isl_set_empty(isl_space_set_alloc(model->isl, 0, array->rank));
    FOR_EACH (Access, access, model->accesses)
        if (access->array == array && (is_in_first_rows(access) ? first_rows : other_rows))
            cells = isl_set_coalesce(isl_set_union(cells, set_projected(isl_set_copy(access->cells), 1, false)));
    return model_keep(model, cells);
}

/* Where `columns` elements reach the pitch. */
static isl_set *reach_pitch(Model *model, const Array *array, isl_pw_aff *columns)
{
    isl_pw_aff *pitch = affine_value(model, array->strides[array->rank - 2], &model->outside);
    pitch = isl_pw_aff_max(isl_pw_aff_neg(isl_pw_aff_copy(pitch)), pitch);
    return isl_pw_aff_ge_set(
        isl_pw_aff_scale_val(columns, isl_val_int_from_si(model->isl, array->strides[array->rank - 1]->integer)),
        pitch);
}

/* `a[k]` beside `a[i * n + j]` may be the first row, or may run over the whole array. */
static bool first_row_runs_on(Model *model, const Array *array)
{
    int inner = array->rank - 1;
    isl_set *first = cells_of(model, array, true, false), *others = cells_of(model, array, false, true);

    if (isl_set_is_bounded(first) != isl_bool_true || isl_set_is_bounded(others) != isl_bool_true)
        return true;
    isl_pw_aff *last = isl_set_dim_max(isl_set_copy(first), inner);
    isl_pw_aff *usual = isl_pw_aff_add(isl_set_dim_max(isl_set_copy(others), inner), constant_value(model, MARGIN));
    isl_set *longer = isl_pw_aff_gt_set(isl_pw_aff_copy(last), usual);
    return !set_is_empty(isl_set_intersect(longer, reach_pitch(model, array, last)));
}

static isl_pw_aff *span(isl_set *cells, int dimension)
{
    return isl_pw_aff_sub(isl_set_dim_max(isl_set_copy(cells), dimension),
                          isl_set_dim_min(isl_set_copy(cells), dimension));
}

/* As in `out[i * n + j]` for j up to n inclusive. */
static bool rows_always_overlap(Model *model, const Array *array)
{
    int inner = array->rank - 1;
    isl_set *cells = cells_of(model, array, true, true);
    if (isl_set_is_bounded(cells) != isl_bool_true)
        return false;
    isl_pw_aff *width = span(cells, inner);
    isl_set *several = isl_set_intersect(isl_pw_aff_ge_set(span(cells, inner - 1), constant_value(model, 1)),
                                         isl_pw_aff_ge_set(isl_pw_aff_copy(width), constant_value(model, 1)));
    bool never_fit = set_is_empty(isl_set_subtract(isl_set_copy(several), reach_pitch(model, array, width)));
    return !set_is_empty(several) && never_fit;
}

static bool has_data_columns(Model *model, const Access *access)
{
    Subscript subscripts[MAX_RANK];
    int rank = access_subscripts(access->expr, subscripts);
    return access->data_depth >= 0 &&
           expr_contains(effects_expand(model->effects, subscripts[rank - 1].index), EXPR_ACCESS);
}

/* The depth of the innermost loop whose counter the index names; 0 if none. */
static int counter_depth(const Access *access, const Expr *index)
{
    const Loop *loop = access->site.loop;
    while (loop && !(loop->stmt->canonical && expr_uses(index, loop->stmt->variable)))
        loop = loop->outer;
    return loop ? loop->depth : 0;
}

/* Whether a load in this dimension places a whole matrix, as `start[r]` does in `a[start[r] + y * w + x]`. */
static bool has_ragged_start(Model *model, const Access *access, int dimension)
{
    Subscript subscripts[MAX_RANK];
    int rank = access_subscripts(access->expr, subscripts), rows = counter_depth(access, subscripts[rank - 2].index);
    FOR_EACH (Expr, leaf, polynomial_of(ring_new(model->ir), subscripts[dimension].index)->ring->leaves) {
        if (!expr_contains(effects_expand(model->effects, leaf), EXPR_ACCESS) || leaf->kind == EXPR_CHECKED)
            continue;
        int depth = symbol_for(model, leaf, &access->site)->depth;
        if (depth > 0 && depth < rows && rows < counter_depth(access, subscripts[rank - 1].index))
            return true;
    }
    return false;
}

/* With a constant pitch, the model loses little if such a matrix stays in one piece. */
static bool ragged_rows_may_overlap(Model *model, const Access *access)
{
    const Array *array = access->array;
    int inner = array->rank - 1;
    if (has_ragged_start(model, access, inner))
        return true;
    if (array->strides[inner - 1]->kind != EXPR_INTEGER || !has_ragged_start(model, access, inner - 1))
        return false;
    isl_set *columns =
        model_keep(model, isl_set_project_out(isl_set_copy(cells_of(model, array, true, true)), isl_dim_set, 0, inner));
    return isl_set_is_bounded(columns) != isl_bool_true || !set_is_empty(reach_pitch(model, array, span(columns, 0)));
}

bool has_credible_rows(Model *model, const Array *array)
{
    if (array->strides[array->rank - 1]->kind != EXPR_INTEGER)
        return true;
    model_renew_budget(model);
    bool in_first_rows = false;
    FOR_EACH (Access, access, model->accesses) {
        if (access->array != array)
            continue;
        /* If data decides the columns, the corners of the box need not exist; all of a flat range does. */
        if (!array->table &&
            (array->written ? ragged_rows_may_overlap(model, access) : has_data_columns(model, access)))
            return false;
        in_first_rows = in_first_rows || is_in_first_rows(access);
    }
    return !(in_first_rows && first_row_runs_on(model, array)) &&
           !(array->written && rows_always_overlap(model, array));
}
