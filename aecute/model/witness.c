/* Turns sets into what a user can read: a concrete iteration, an element, a region. */
#include "aecute/model/witness.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/model/affine.h"
#include "aecute/model/bounds.h"
#include "aecute/model/symbols.h"
#include "aecute/passes/polynomial.h"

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
    isl_set *sizes = isl_pw_aff_domain(constant_value(model, 0));
    for (int i = 0; i < symbols; i++) {
        const Symbol *symbol = set_symbol(named, i);
        if (!symbol || !symbol->constant)
            continue;
        point = fix_small(point, i, 1, &values[i]);
        sizes = isl_set_intersect(sizes, isl_pw_aff_eq_set(symbol_value(symbol), constant_value(model, values[i])));
        g_string_append_printf(inputs, "%s%s = %" PRId64, inputs->len ? ", " : " (with ", describe_expr(symbol->expr),
                               values[i]);
    }
    for (int i = symbols + rank; i < total; i++)
        point = fix_small(point, i, 0, &values[i]);
    for (int i = symbols; i < symbols + rank; i++)
        point = fix_small(point, i, 0, &values[i]);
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

/* The access as the user writes it, flat where it was, with these indices for the model's dimensions. */
static Expr *with_indices(const Prover *prover, const Expr *access, Expr *const *indices)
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

/* The value of the user's counter, which is the first thing that a canonical loop declares. */
static Expr *user_counter(const Model *model, const Loop *loop)
{
    const Stmt *first =
        loop->stmt->canonical && !stmt_is_empty(loop->stmt->body) ? loop->stmt->body->statements->pdata[0] : NULL;
    if (!first || first->kind != STMT_DECLARE || !first->variable->fits || !first->value)
        return loop->counter->expr;
    return effects_expand(model->effects,
                          first->value->kind == EXPR_CONVERT ? first->value->operands[0] : first->value);
}

/* A loop that does not count up by one has a counter of its own, which the user's gives again. */
static Expr *in_user_counters(const Model *model, const Loop *loop, Expr *expr)
{
    for (; loop && expr; loop = loop->outer) {
        Variable *counter = loop->counter->expr->variable;
        if (!expr_uses(expr, counter))
            continue;
        Expr *user = user_counter(model, loop);
        if (expr_is_variable(user, counter))
            continue;
        Expr *slope = expr_slope(user, counter);
        if (!slope || slope->kind != EXPR_INTEGER || slope->integer == 0)
            return NULL;
        /* In terms of a stand-in of the same name, so that like terms collect. */
        Expr *name = expr_variable(variable_clone(counter)),
             *first = expr_replace(user, counter, expr_index(model->ir, 0));
        Expr *steps = slope->integer > 0 ? expr_subtract(name, first) : expr_subtract(first, name);
        Expr *multiple = expr_slope(expr, counter);
        int64_t stride = ABS(slope->integer);
        if (multiple && multiple->kind == EXPR_INTEGER && multiple->integer % stride == 0)
            expr = expr_add(expr_multiply(expr_index(model->ir, multiple->integer / stride), steps),
                            expr_replace(expr, counter, expr_index(model->ir, 0)));
        else
            expr = expr_replace(expr, counter, expr_binary(OP_DIVIDE, steps, expr_index(model->ir, stride)));
    }
    return expr ? expr_collected(expr) : NULL;
}

static bool is_writable(const Expr *expr)
{
    FOR_EACH_PART (part, expr)
        if (part->kind == EXPR_CHECKED || (part->kind == EXPR_BINARY && !op_spelling(part->op)))
            return false;
    return true;
}

static Expr *span_for(Model *model, const Iteration *iteration, isl_set *cells, int dimension)
{
    Ir *ir = model->ir;
    Expr *bounds[2];
    for (int greatest = 0; greatest < 2; greatest++) {
        bounds[greatest] = in_user_counters(
            model, iteration->site->loop, set_affine_bound(model, cells, dimension, iteration->site->domain, greatest));
        if (!bounds[greatest] || !is_writable(bounds[greatest]))
            return expr_node((Expr){.kind = EXPR_SPAN, .type = type_index(ir)});
    }
    if (g_str_equal(describe_expr(bounds[0]), describe_expr(bounds[1])))
        return bounds[0];
    /* In the form that reads as AE_AROUND, if it is centred on a counter. */
    Expr *width = expr_collected(expr_subtract(bounds[1], bounds[0]));
    FOR_EACH_PART (centre, bounds[0]) {
        Expr *above = centre->kind == EXPR_VARIABLE && names_counter(model, centre)
                          ? expr_collected(expr_subtract(bounds[1], centre))
                          : NULL;
        if (above && !expr_uses(above, centre->variable) &&
            expr_is_integer(expr_collected(expr_subtract(width, expr_add(above, above))), 0)) {
            bounds[0] = expr_node((Expr){EXPR_BINARY, type_index(ir), .count = 2, .operands = (Expr *[]){centre, above},
                                         .op = OP_SUBTRACT});
            bounds[1] = expr_node(
                (Expr){EXPR_BINARY, type_index(ir), .count = 2, .operands = (Expr *[]){centre, above}, .op = OP_ADD});
            break;
        }
    }
    return expr_node((Expr){EXPR_SPAN, type_index(ir), .count = 2, .operands = bounds});
}

Expr *enclosing_region(const Prover *prover, const Iteration *iteration, const Array *array, bool writes)
{
    Model *model = prover->model;
    model_renew_budget(model);
    const Access *example = NULL;
    isl_set *cells = NULL;
    FOR_EACH (Access, access, iteration->accesses) {
        if (access->array != array || access->writes != writes)
            continue;
        isl_set *own = set_projected(isl_set_copy(access->cells), site_depth(iteration->site) + 1, true);
        /* Of the values that data decides, only what can be read at the top of the block can be a bound. */
        for (int i = set_symbol_count(own); own && i-- > 0;) {
            const Symbol *symbol = set_symbol(own, i);
            if (symbol && symbol->kind == SYMBOL_DATA && !symbol_is_fixed_in(model, symbol, iteration->site->loop))
                own = isl_set_project_out(own, isl_dim_param, i, 1);
        }
        cells = example ? isl_set_coalesce(isl_set_union(cells, own)) : own;
        example = access;
    }
    if (!example)
        return NULL;
    Expr *indices[MAX_RANK];
    model_keep(model, cells);
    for (int d = 0; d < array->rank; d++)
        indices[d] = span_for(model, iteration, cells, d);
    return with_indices(prover, example->expr, indices);
}
