/* Turns sets into what a user can read: a concrete iteration, and an element. */
#include "aecute/model/witness.h"

#include "aecute/ir/describe.h"
#include "aecute/model/affine.h"
#include "aecute/model/symbols.h"

#include <inttypes.h>
#include <isl/ilp.h>
#include <isl/val.h>

/* Fixes one dimension to the least value from `preferred` up, or else the greatest below. */
static isl_set *fix_small(isl_set *set, int position, int preferred, int64_t *value)
{
    isl_val *chosen =
        isl_set_dim_min_val(isl_set_lower_bound_si(isl_set_copy(set), isl_dim_set, position, preferred), position);
    if (isl_val_is_int(chosen) != isl_bool_true) {
        isl_val_free(chosen);
        chosen = isl_set_dim_max_val(isl_set_copy(set), position);
    }
    if (isl_val_is_int(chosen) != isl_bool_true) {
        isl_val_free(chosen);
        return isl_set_free(set);
    }
    *value = isl_val_get_num_si(chosen);
    return isl_set_fix_val(set, isl_dim_set, position, chosen);
}

static const char *describe_iteration(Ir *ir, const Iteration *iteration, const int64_t *values)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < iteration->counters->len; i++)
        g_string_append_printf(text, "%s%s = %" PRId64, i ? ", " : "", describe_expr(iteration->counters->pdata[i]),
                               values[i]);
    return ir_own_string(ir, text);
}

bool find_witness(Model *model, const Iteration *iteration, isl_set *set, bool with_earlier, Witness *witness)
{
    model_renew_budget(model);
    int rank = set ? isl_set_dim(set, isl_dim_set) : 0, count = (int)iteration->counters->len;
    set = isl_set_is_params(set) == isl_bool_true ? isl_set_from_params(isl_set_copy(set)) : isl_set_copy(set);
    for (int primed = 0; primed <= with_earlier; primed++)
        FOR_EACH (Expr, counter, iteration->counters) {
            isl_set *value = isl_set_from_pw_aff(affine_value(model, counter, iteration->site));
            set = isl_set_flat_product(set,
                                       primed ? set_primed(value, ((Loop *)iteration->loops->pdata[0])->depth) : value);
        }
    isl_set *named = model_keep(model, isl_set_drop_unused_params(set));
    int symbols = set_symbol_count(named), total = symbols + rank + count * (1 + with_earlier);
    isl_set *point = isl_set_align_params(set_with_ranges(model, isl_set_copy(named)), isl_set_get_space(named));
    point = isl_set_move_dims(point, isl_dim_set, 0, isl_dim_param, 0, symbols);

    int64_t *values = ir_alloc(model->ir, total * sizeof *values);
    GString *inputs = g_string_new(NULL);
    bool unrelated = true;
    isl_set *sizes = isl_pw_aff_domain(constant_value(model, 0));
    for (int i = 0; i < symbols; i++) {
        const Symbol *symbol = set_symbol(named, i);
        if (!symbol || !symbol->constant)
            continue;
        unrelated = unrelated && (symbol->expr->kind == EXPR_VARIABLE || symbol->expr->kind == EXPR_ACCESS);
        point = fix_small(point, i, 1, &values[i]);
        sizes = isl_set_intersect(sizes, isl_pw_aff_eq_set(symbol_value(symbol), constant_value(model, values[i])));
        g_string_append_printf(inputs, "%s%s = %" PRId64, inputs->len ? ", " : " (with ", describe_expr(symbol->expr),
                               values[i]);
    }
    for (int i = symbols + rank; i < total; i++)
        point = fix_small(point, i, 0, &values[i]);
    for (int i = symbols; i < symbols + rank; i++)
        point = fix_small(point, i, 0, &values[i]);
    /* The model does not know how n and n / m are related, so its values for them might contradict each other. */
    if (!unrelated)
        g_string_truncate(inputs, 0);
    *witness = (Witness){
        .iteration = describe_iteration(model->ir, iteration, values + symbols + rank),
        .earlier = with_earlier ? describe_iteration(model->ir, iteration, values + symbols + rank + count) : NULL,
        .inputs = ir_own_string(model->ir, g_string_append(inputs, inputs->len ? ")" : "")),
        .sizes = model_keep(model, sizes)};
    for (int d = 0; d < rank; d++)
        witness->element[d] = values[symbols + d];
    return model_keep(model, point) != NULL;
}

static bool is_all(const Expr *index)
{
    return index->kind == EXPR_SPAN && index->count == 0;
}

Expr *with_indices(const Prover *prover, const Expr *access, Expr *const *indices)
{
    Ir *ir = access->type->ir;
    Subscript subscripts[MAX_RANK];
    Place split = place_of(access);
    int outer = access_subscripts(access, subscripts) - split.rank;
    const Expr *flat_shape = g_hash_table_lookup(prover->flat_shapes, access_shape(access));
    Place flat = flat_shape ? place_of(flat_shape) : split;
    flat.base = split.base->kind == EXPR_ACCESS ? with_indices(prover, split.base, indices) : split.base;
    for (int d = 0, part = 0; d < flat.rank; d++) {
        Subscript *whole = &flat.subscripts[d];
        Expr *sum = expr_index(ir, 0), *all = expr_node((Expr){.kind = EXPR_SPAN, .type = type_index(ir)});
        bool everything = true;
        for (bool last = false; !last; part++) {
            last = !flat_shape || expr_equal(split.subscripts[part].pitch, whole->pitch);
            Expr *index = indices[outer + part];
            everything = (everything && is_all(index)) || (!last && !expr_is_integer(whole->pitch, 1));
            sum = expr_add(sum, last ? index : expr_multiply(index, split.subscripts[part].pitch));
        }
        whole->index = everything ? all : sum;
    }
    return expr_access(access->type, &flat);
}

const char *describe_element(const Prover *prover, const Access *access, const Witness *witness)
{
    Expr *indices[MAX_RANK];
    for (int d = 0; d < access->array->rank; d++)
        indices[d] = expr_index(prover->model->ir, witness->element[d]);
    return describe_expr(with_indices(prover, access->expr, indices));
}
