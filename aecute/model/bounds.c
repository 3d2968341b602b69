/* Sets of the model as IR expressions. */
#include "aecute/model/bounds.h"

#include "aecute/ir/walk.h"
#include "aecute/model/affine.h"
#include "aecute/model/symbols.h"
#include "aecute/passes/polynomial.h"

#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/val.h>

enum { MAX_EXACT_DIVISIONS = 2 };

static Expr *from_ast(const Model *model, __isl_take isl_ast_expr *ast);

static Expr *as_truth(Expr *expr)
{
    return expr->type->kind == TYPE_BOOL ? expr : expr_binary(OP_NOT_EQUAL, expr, expr_integer(expr->type, 0));
}

static Expr *combine(enum isl_ast_expr_op_type type, Expr *left, Expr *right)
{
    static const Op operators[] = {[isl_ast_expr_op_max] = OP_MAX,
                                   [isl_ast_expr_op_min] = OP_MIN,
                                   [isl_ast_expr_op_add] = OP_ADD,
                                   [isl_ast_expr_op_sub] = OP_SUBTRACT,
                                   [isl_ast_expr_op_mul] = OP_MULTIPLY,
                                   [isl_ast_expr_op_div] = OP_DIVIDE,
                                   [isl_ast_expr_op_fdiv_q] = OP_FLOOR_DIVIDE,
                                   [isl_ast_expr_op_pdiv_q] = OP_DIVIDE,
                                   [isl_ast_expr_op_pdiv_r] = OP_REMAINDER,
                                   [isl_ast_expr_op_zdiv_r] = OP_REMAINDER,
                                   [isl_ast_expr_op_eq] = OP_EQUAL,
                                   [isl_ast_expr_op_le] = OP_LESS_EQUAL,
                                   [isl_ast_expr_op_lt] = OP_LESS,
                                   [isl_ast_expr_op_ge] = OP_GREATER_EQUAL,
                                   [isl_ast_expr_op_gt] = OP_GREATER};
    if (type == isl_ast_expr_op_and || type == isl_ast_expr_op_and_then)
        return expr_and(as_truth(left), as_truth(right));
    if (type == isl_ast_expr_op_or || type == isl_ast_expr_op_or_else)
        return expr_or(as_truth(left), as_truth(right));
    return expr_binary(operators[type], left, right);
}

static Expr *from_operation(const Model *model, isl_ast_expr *ast)
{
    enum isl_ast_expr_op_type type = isl_ast_expr_op_get_type(ast);
    int count = isl_ast_expr_op_get_n_arg(ast);
    Expr *result = from_ast(model, isl_ast_expr_op_get_arg(ast, 0));
    if (type == isl_ast_expr_op_cond || type == isl_ast_expr_op_select) {
        Expr *then = from_ast(model, isl_ast_expr_op_get_arg(ast, 1)),
             *otherwise = from_ast(model, isl_ast_expr_op_get_arg(ast, 2));
        return result && then && otherwise ? expr_select(as_truth(result), then, otherwise) : NULL;
    }
    for (int i = 1; result && i < count; i++) {
        Expr *operand = from_ast(model, isl_ast_expr_op_get_arg(ast, i));
        result = operand ? combine(type, result, operand) : NULL;
    }
    return result && type == isl_ast_expr_op_minus ? expr_unary(OP_NEGATE, result) : result;
}

static Expr *from_ast(const Model *model, isl_ast_expr *ast)
{
    Expr *result = NULL;
    enum isl_ast_expr_type type = isl_ast_expr_get_type(ast);
    if (type == isl_ast_expr_op) {
        result = from_operation(model, ast);
    } else if (type == isl_ast_expr_id) {
        isl_id *id = isl_ast_expr_id_get_id(ast);
        Expr *value = ((const Symbol *)isl_id_get_user(id))->expr;
        result = expr_as_index(model->for_proofs ? value : expr_speculated(value));
        isl_id_free(id);
    } else if (type == isl_ast_expr_int) {
        isl_val *value = isl_ast_expr_int_get_val(ast);
        if (isl_val_cmp_si(value, INPUT_LIMIT) < 0 && isl_val_cmp_si(value, -INPUT_LIMIT) > 0)
            result = expr_index(model->ir, isl_val_get_num_si(value));
        isl_val_free(value);
    }
    isl_ast_expr_free(ast);
    return result;
}

static Expr *from_function(const Model *model, __isl_take isl_pw_aff *function, isl_set *context)
{
    isl_ast_build *build = isl_ast_build_from_context(isl_set_copy(context));
    Expr *result = from_ast(model, isl_ast_build_expr_from_pw_aff(build, isl_pw_aff_coalesce(function)));
    isl_ast_build_free(build);
    return result;
}

static Expr *extreme(const Model *model, isl_set *values, isl_set *context, bool greatest)
{
    return from_function(model, (greatest ? isl_set_dim_max : isl_set_dim_min)(isl_set_copy(values), 0), context);
}

static Expr *condition(const Model *model, isl_set *set, isl_set *context)
{
    context = isl_set_align_params(isl_set_copy(context), isl_set_get_space(set));
    set = isl_set_align_params(isl_set_copy(set), isl_set_get_space(context));
    isl_ast_build *build = isl_ast_build_from_context(context);
    Expr *result = from_ast(model, isl_ast_build_expr_from_set(build, set));
    isl_ast_build_free(build);
    return result ? as_truth(result) : NULL;
}

static isl_set *one_dimension(isl_set *set, int dimension)
{
    int rank = isl_set_dim(set, isl_dim_set);
    set = isl_set_project_out(isl_set_copy(set), isl_dim_set, dimension + 1, rank - dimension - 1);
    return isl_set_coalesce(isl_set_project_out(set, isl_dim_set, 0, dimension));
}

static isl_stat collect_piece(isl_set *domain, isl_aff *piece, void *pieces)
{
    isl_set_free(domain);
    g_ptr_array_add(pieces, piece);
    return isl_stat_ok;
}

/* A window that moves with a counter says most; one that moves against it is usually the work of a border's guard. */
static int merit_of_bound(const Model *model, Expr *bound)
{
    const Polynomial *sum = polynomial_of(ring_new(model->ir), bound);
    for (const Term *term = sum->terms; term < sum->terms + sum->count; term++)
        if (term->degree && term->coefficient < 0 && names_counter(model, sum->ring->leaves->pdata[term->leaves[0]]))
            return -1;
    return names_counter(model, bound);
}

/* The best of the pieces of the exact bound that hold everywhere. */
Expr *set_affine_bound(const Model *model, isl_set *set, int dimension, isl_set *context, bool greatest)
{
    isl_set *values = set ? model_keep(model, one_dimension(set, dimension)) : NULL;
    if (isl_set_is_bounded(values) != isl_bool_true)
        return NULL;
    isl_pw_aff *exact = greatest ? isl_set_dim_max(isl_set_copy(values), 0) : isl_set_dim_min(isl_set_copy(values), 0);
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();
    isl_pw_aff_foreach_piece(exact, collect_piece, pieces);
    Expr *best = NULL;
    FOR_EACH (isl_aff, piece, pieces) {
        isl_pw_aff *bound = isl_pw_aff_from_aff(piece);
        isl_set *broken =
            (greatest ? isl_pw_aff_gt_set : isl_pw_aff_lt_set)(isl_pw_aff_copy(exact), isl_pw_aff_copy(bound));
        Expr *expr = set_is_empty(broken) ? from_function(model, isl_pw_aff_copy(bound), context) : NULL;
        if (expr && (!best || merit_of_bound(model, expr) > merit_of_bound(model, best)))
            best = expr;
        isl_pw_aff_free(bound);
    }
    isl_pw_aff_free(exact);
    return best;
}

static isl_stat count_divisions(isl_basic_set *piece, void *count)
{
    *(int *)count += isl_basic_set_dim(piece, isl_dim_div);
    isl_basic_set_free(piece);
    return isl_stat_ok;
}

bool set_interval(const Model *model, isl_set *set, int dimension, isl_set *context, Interval *interval)
{
    if (!set)
        return false;
    isl_set *values = one_dimension(set, dimension);
    int divisions = 0;
    isl_set_foreach_basic_set(values, count_divisions, &divisions);
    bool loose = divisions > MAX_EXACT_DIVISIONS;
    values = isl_set_drop_unused_params(loose ? isl_set_coalesce(isl_set_remove_divs(values)) : values);
    /* What the types imply goes unsaid, and takes the pieces for wrapping with it. */
    isl_set *known = set_with_ranges(model, isl_set_universe(isl_space_params(isl_set_get_space(values))));
    known = model_keep(model, context ? isl_set_intersect(known, isl_set_copy(context)) : known);
    values = model_keep(model, isl_set_coalesce(isl_set_gist_params(values, isl_set_copy(known))));
    if (isl_set_is_empty(values) == isl_bool_true) {
        *interval = (Interval){expr_bool(model->ir, false), expr_index(model->ir, 0), expr_index(model->ir, -1), false};
        return true;
    }
    if (isl_set_is_bounded(values) != isl_bool_true)
        return false;
    isl_set *nonempty = model_keep(model, isl_set_coalesce(isl_set_params(isl_set_copy(values))));
    isl_set *assumed = context ? isl_set_copy(context) : isl_set_universe(isl_set_get_space(nonempty));
    isl_set *where =
        model_keep(model, isl_set_intersect(isl_set_copy(nonempty), isl_set_copy(model_keep(model, assumed))));
    *interval = (Interval){condition(model, nonempty, assumed), extreme(model, values, where, false),
                           extreme(model, values, where, true), loose};
    return interval->nonempty && interval->first && interval->last;
}

bool value_interval(Model *model, Expr *expr, const Site *site, Interval *interval)
{
    model_renew_budget(model);
    isl_set *values =
        isl_set_intersect_params(isl_set_from_pw_aff(affine_value(model, expr, site)), isl_set_copy(site->domain));
    return set_interval(model, model_keep(model, set_projected(values, 1, false)), 0, model->outside.domain, interval);
}

/* The product of those leaves of a term that the block leaves alone, if it has others too; else 1. */
static Term fixed_factor(Model *model, const Ring *ring, const Term *term)
{
    Term factor = {.coefficient = 1};
    for (int i = 0; i < term->degree; i++) {
        const Expr *leaf = ring->leaves->pdata[term->leaves[i]];
        if (!expr_uses_any(leaf, model->effects->changed) && !expr_contains(leaf, EXPR_ACCESS))
            factor.leaves[factor.degree++] = term->leaves[i];
    }
    return term->degree > 1 ? factor : (Term){.coefficient = 1};
}

bool is_never_negative(Model *model, Expr *expr, const Site *site)
{
    model_renew_budget(model);
    isl_set *negative = isl_pw_aff_lt_set(affine_value(model, expr, site), constant_value(model, 0));
    return set_is_empty(set_with_ranges(model, isl_set_intersect(negative, isl_set_copy(site->domain))));
}

bool polynomial_least(Model *model, Expr *expr, const Site *site, Interval *interval, bool *adds_up)
{
    *adds_up = true;
    Ring *ring = ring_new(model->ir);
    const Polynomial *rest = polynomial_of(ring, expr);
    Expr *zero = expr_index(model->ir, 0);
    if (!value_interval(model, zero, site, interval))
        return false;
    while (rest && rest->count) {
        Term factor = fixed_factor(model, ring, &rest->terms[0]), quotient;
        const Polynomial *part = polynomial_constant(ring, 0), *scale = polynomial_term(ring, factor);
        for (int i = 0; i < rest->count; i++) {
            Term own = fixed_factor(model, ring, &rest->terms[i]);
            bool same_factor = own.degree == factor.degree && term_divide(&own, &factor, &quotient);
            if (term_divide(&rest->terms[i], &factor, &quotient) && (same_factor || quotient.degree == 0))
                part = polynomial_add(part, 1, polynomial_term(ring, quotient));
        }
        Interval range;
        if (!part || !value_interval(model, polynomial_expr(part), site, &range))
            return false;
        *adds_up = *adds_up && is_never_negative(model, polynomial_expr(part), site);
        Expr *weight = expr_speculated(polynomial_expr(scale));
        interval->first =
            expr_add(interval->first,
                     expr_multiply(weight, expr_select(expr_binary(OP_LESS, weight, zero), range.last, range.first)));
        rest = polynomial_add(rest, -1, polynomial_multiply(part, scale));
    }
    return rest;
}
