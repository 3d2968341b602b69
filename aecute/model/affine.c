/* C's integer expressions as isl's piecewise affine functions: division truncates, and unsigned sums wrap. */
#include "aecute/model/affine.h"

#include "aecute/ir/walk.h"
#include "aecute/model/symbols.h"

#include <isl/val.h>

/* Beyond these a value becomes a symbol, and a condition is left out. */
enum { MAX_PIECES = 6, MAX_DISJUNCTS = 8, MAX_PERIODS = 3 };

static isl_val *number(const Model *model, int64_t value)
{
    return isl_val_int_from_si(model->isl, value);
}

static isl_pw_aff *opaque(Model *model, Expr *expr, const Site *site)
{
    return symbol_value(symbol_for(model, expr, site));
}

static bool never_at(const Model *model, isl_set *set, const Site *site)
{
    return set_is_empty(set_with_ranges(model, isl_set_intersect(set, isl_set_copy(site->domain))));
}

static bool always_fits(const Model *model, isl_pw_aff *value, const Type *type, const Site *site)
{
    return never_at(
        model, isl_set_subtract(isl_pw_aff_domain(isl_pw_aff_copy(value)), within_type(isl_pw_aff_copy(value), type)),
        site);
}

/* `value` reduced to the range of `type`; NULL if it may be more than one period away. */
static isl_pw_aff *wrapped(const Model *model, isl_pw_aff *value, const Type *type, bool within_a_period,
                           const Site *site)
{
    if (!value || always_fits(model, value, type, site))
        return value;
    isl_pw_aff *result = NULL;
    for (int periods = -1; within_a_period && periods <= 1; periods++) {
        isl_val *shift = isl_val_mul(number(model, periods), isl_val_2exp(number(model, INT64_C(8) * type->bytes)));
        isl_pw_aff *piece = isl_pw_aff_add_constant_val(isl_pw_aff_copy(value), shift);
        piece = isl_pw_aff_intersect_domain(piece, within_type(isl_pw_aff_copy(piece), type));
        result = periods == -1 ? piece : isl_pw_aff_union_add(result, piece);
    }
    isl_pw_aff_free(value);
    return result;
}

static isl_pw_aff *choice(isl_set *when, isl_pw_aff *then, isl_set *unless, isl_pw_aff *otherwise)
{
    return isl_pw_aff_union_add(isl_pw_aff_intersect_domain(then, when),
                                isl_pw_aff_intersect_domain(otherwise, unless));
}

static isl_pw_aff *selected(Model *model, Expr *condition, Expr *then, Expr *otherwise, const Site *site)
{
    bool exact = true;
    Site arms[2] = {*site, *site};
    isl_set *outcomes[2];
    for (int outcome = 0; outcome < 2; outcome++)
        outcomes[outcome] = affine_condition(model, condition, outcome, site, true, &exact);
    for (int outcome = 0; outcome < 2; outcome++) {
        if (!exact) {
            isl_set_free(outcomes[outcome]);
            outcomes[outcome] = isl_pw_aff_eq_set(opaque(model, condition, site), constant_value(model, outcome));
        }
        arms[outcome].domain =
            model_keep(model, isl_set_intersect(isl_set_copy(site->domain), isl_set_copy(outcomes[outcome])));
    }
    return choice(outcomes[1], affine_value(model, then, &arms[1]), outcomes[0],
                  affine_value(model, otherwise, &arms[0]));
}

static isl_pw_aff *floor_divided(const Model *model, isl_pw_aff *value, int64_t divisor)
{
    return isl_pw_aff_floor(isl_pw_aff_scale_down_val(value, number(model, divisor)));
}

static isl_set *negative(const Model *model, isl_pw_aff *value)
{
    return isl_pw_aff_lt_set(isl_pw_aff_copy(value), constant_value(model, 0));
}

static isl_pw_aff *divided(Model *model, const Expr *expr, int64_t divisor, const Site *site)
{
    isl_pw_aff *value = affine_value(model, expr->operands[0], site);
    int64_t magnitude = ABS(divisor);
    bool floors = expr->op == OP_FLOOR_DIVIDE || never_at(model, negative(model, value), site);
    if (expr->op == OP_REMAINDER)
        return floors ? isl_pw_aff_mod_val(value, number(model, magnitude))
                      : isl_pw_aff_tdiv_r(value, constant_value(model, magnitude));
    value =
        floors ? floor_divided(model, value, magnitude) : isl_pw_aff_tdiv_q(value, constant_value(model, magnitude));
    return divisor < 0 ? isl_pw_aff_neg(value) : value;
}

/* `x % n` and `x & n` are not affine, but they are bounded by n, which is what periodic borders need. */
static isl_pw_aff *bounded_symbol(Model *model, Expr *expr, const Site *site)
{
    isl_pw_aff *value = opaque(model, expr, site), *bound = affine_value(model, expr->operands[1], site);
    if (expr->op == OP_REMAINDER)
        bound = isl_pw_aff_add_constant_val(bound, number(model, -1));
    isl_set *facts = isl_pw_aff_le_set(isl_pw_aff_copy(value), isl_pw_aff_copy(bound));
    isl_pw_aff *dividend =
        expr->op == OP_REMAINDER ? affine_value(model, expr->operands[0], site) : constant_value(model, 0);
    isl_pw_aff *least = never_at(model, negative(model, dividend), site) ? constant_value(model, 0)
                                                                         : isl_pw_aff_neg(isl_pw_aff_copy(bound));
    facts = isl_set_intersect(facts, isl_pw_aff_ge_set(isl_pw_aff_copy(value), least));
    if (never_at(model, negative(model, bound), site))
        value = isl_pw_aff_intersect_domain(value, isl_set_copy(facts));
    isl_set_free(facts);
    isl_pw_aff_free(dividend);
    isl_pw_aff_free(bound);
    return value;
}

/* `x % n` for an x below 3 * n, as at a periodic border; else NULL. */
static isl_pw_aff *periodic_value(Model *model, const Expr *expr, const Site *site)
{
    isl_pw_aff *rest = affine_value(model, expr->operands[0], site),
               *period = affine_value(model, expr->operands[1], site);
    isl_pw_aff *value = NULL;
    isl_set *beyond = negative(model, rest);
    for (int periods = 0; periods < MAX_PERIODS; periods++) {
        isl_set *within = isl_set_intersect(isl_pw_aff_nonneg_set(isl_pw_aff_copy(rest)),
                                            isl_pw_aff_lt_set(isl_pw_aff_copy(rest), isl_pw_aff_copy(period)));
        isl_pw_aff *piece = isl_pw_aff_intersect_domain(isl_pw_aff_copy(rest), within);
        value = periods ? isl_pw_aff_union_add(value, piece) : piece;
        rest = isl_pw_aff_sub(rest, isl_pw_aff_copy(period));
    }
    isl_pw_aff_free(period);
    return never_at(model, isl_set_union(beyond, isl_pw_aff_nonneg_set(rest)), site) ? value : isl_pw_aff_free(value);
}

/* Proofs need the value; a plan is better served by one symbol than by pieces. */
static isl_pw_aff *remainder_value(Model *model, Expr *expr, const Site *site)
{
    isl_pw_aff *value = model->for_proofs ? periodic_value(model, expr, site) : NULL;
    return value ? value : bounded_symbol(model, expr, site);
}

static bool is_modest(const Expr *expr)
{
    return expr->kind == EXPR_INTEGER && expr->integer < INPUT_LIMIT &&
           expr->integer > (expr->type->is_signed ? -INPUT_LIMIT : -1);
}

static isl_pw_aff *scaled(Model *model, Expr *operand, int64_t factor, const Site *site)
{
    isl_pw_aff *value = isl_pw_aff_scale_val(affine_value(model, operand, site), number(model, factor));
    return operand->type->is_signed ? value : wrapped(model, value, operand->type, false, site);
}

static isl_pw_aff *binary_value(Model *model, Expr *expr, const Site *site)
{
    Expr *left = expr->operands[0], *right = expr->operands[1];
    int64_t constant = is_modest(right) ? right->integer : 0;
    switch (expr->op) {
    case OP_ADD:
    case OP_SUBTRACT: {
        isl_pw_aff *a = affine_value(model, left, site), *b = affine_value(model, right, site);
        a = expr->op == OP_ADD ? isl_pw_aff_add(a, b) : isl_pw_aff_sub(a, b);
        return expr->type->is_signed ? a : wrapped(model, a, expr->type, true, site);
    }
    case OP_MULTIPLY:
        if (is_modest(left))
            return scaled(model, right, left->integer, site);
        return constant ? scaled(model, left, constant, site) : NULL;
    case OP_MIN:
    case OP_MAX: {
        isl_pw_aff *a = affine_value(model, left, site), *b = affine_value(model, right, site);
        return expr->op == OP_MIN ? isl_pw_aff_min(a, b) : isl_pw_aff_max(a, b);
    }
    case OP_DIVIDE:
    case OP_FLOOR_DIVIDE:
        return constant ? divided(model, expr, constant, site) : NULL;
    case OP_REMAINDER:
        return constant ? divided(model, expr, constant, site) : remainder_value(model, expr, site);
    case OP_SHIFT_LEFT:
        return constant > 0 && constant < 31 ? scaled(model, left, INT64_C(1) << constant, site) : NULL;
    case OP_SHIFT_RIGHT:
        return constant > 0 && constant < 63
                   ? floor_divided(model, affine_value(model, left, site), INT64_C(1) << constant)
                   : NULL;
    case OP_BIT_XOR: /* x ^ 1 is x + 1 - 2 * (x & 1) */
        if (constant != 1 || expr_contains(left, EXPR_ACCESS))
            return NULL;
        return isl_pw_aff_sub(isl_pw_aff_add(affine_value(model, left, site), constant_value(model, 1)),
                              scaled(model, expr_as_index(expr_binary(OP_BIT_AND, left, right)), 2, site));
    case OP_BIT_AND:
        if (constant > 0 && constant < 16 && (constant & (constant + 1)) == 0 && !expr_contains(left, EXPR_ACCESS))
            return isl_pw_aff_mod_val(affine_value(model, left, site), number(model, constant + 1));
        return bounded_symbol(model, is_modest(left) ? expr_binary(OP_BIT_AND, right, left) : expr, site);
    default:
        return NULL;
    }
}

static void release_value(void *value)
{
    isl_pw_aff_free(value);
}

static isl_pw_aff *variable_value(Model *model, Variable *variable)
{
    Declared *declared = g_hash_table_lookup(model->variables, variable);
    Expr *definition = g_hash_table_lookup(model->effects->definitions, variable);
    if (declared && declared->counter)
        return symbol_value(declared->counter);
    if (!declared || !definition)
        return NULL;
    if (!declared->value) {
        if (variable->fits && definition->kind == EXPR_CONVERT)
            definition = definition->operands[0];
        declared->value = ir_own(model->ir, affine_value(model, definition, &declared->site), release_value);
    }
    return isl_pw_aff_copy(declared->value);
}

static isl_pw_aff *converted(Model *model, const Expr *expr, const Site *site)
{
    Expr *operand = expr->operands[0];
    if (!type_is_integral(operand->type) || operand->type->bytes > 8)
        return NULL;
    /* A `size_t` offset from memory is one symbol as an index; the piece in which it wraps would spoil every bound. */
    if (expr->type == type_index(model->ir) && operand->type->bytes == 8 && !operand->type->is_signed &&
        effects_expand(model->effects, operand)->kind == EXPR_ACCESS)
        return NULL;
    isl_pw_aff *value = affine_value(model, operand, site);
    if (type_contains(expr->type, operand->type))
        return value;
    return wrapped(model, value, expr->type, operand->type->bytes <= expr->type->bytes, site);
}

/* NULL if it is not affine. */
static isl_pw_aff *opened_value(Model *model, Expr *expr, const Site *site)
{
    const Type *type = expr->type;
    if (expr->kind == EXPR_INTEGER && !type->is_signed)
        return isl_pw_aff_add_constant_val(constant_value(model, 0), isl_val_int_from_ui(model->isl, expr->integer));
    if (expr->kind == EXPR_INTEGER)
        return constant_value(model, expr->integer);
    if (type->kind == TYPE_BOOL)
        return selected(model, expr, expr_index(model->ir, 1), expr_index(model->ir, 0), site);
    bool exact = true;
    switch (expr->kind) {
    case EXPR_VARIABLE:
        return variable_value(model, expr->variable);
    case EXPR_UNARY:
        if (!type->is_signed)
            return NULL;
        return isl_pw_aff_add_constant_val(isl_pw_aff_neg(affine_value(model, expr->operands[0], site)),
                                           number(model, expr->op == OP_NEGATE ? 0 : -1));
    case EXPR_BINARY:
        return binary_value(model, expr, site);
    case EXPR_SELECT:
        return selected(model, expr->operands[0], expr->operands[1], expr->operands[2], site);
    case EXPR_CONVERT:
        return converted(model, expr, site);
    case EXPR_CHECKED:
        return isl_pw_aff_intersect_domain(affine_value(model, expr->operands[0], site),
                                           affine_condition(model, expr->operands[1], true, site, true, &exact));
    case EXPR_CALL:
        if (expr->count != 1 || !g_strv_contains((const char *[]){"abs", "labs", "llabs", NULL}, expr->function))
            return NULL;
        isl_pw_aff *value = affine_value(model, expr->operands[0], site);
        return isl_pw_aff_max(isl_pw_aff_neg(isl_pw_aff_copy(value)), value);
    default:
        return NULL;
    }
}

static bool involves_data(isl_pw_aff *value)
{
    isl_set *graph = isl_set_from_pw_aff(isl_pw_aff_copy(value));
    bool data = set_data_depth(graph) >= 0;
    isl_set_free(graph);
    return data;
}

isl_pw_aff *affine_value(Model *model, Expr *expr, const Site *site)
{
    isl_pw_aff *value = opened_value(model, expr, site);
    if (value && isl_pw_aff_n_piece(value) > 1 && expr->kind != EXPR_VARIABLE && expr->kind != EXPR_CONVERT)
        value = isl_pw_aff_coalesce(value);
    if (value && isl_pw_aff_n_piece(value) > MAX_PIECES)
        value = isl_pw_aff_free(value);
    /* A size that was computed from a seed, say, is still known before the block. */
    if (value && g_hash_table_contains(model->addressing, expr) && involves_data(value) &&
        symbol_for(model, expr, site)->kind == SYMBOL_INPUT)
        value = isl_pw_aff_free(value);
    return value ? value : opaque(model, expr, site);
}

static isl_set *compared(Op op, isl_pw_aff *left, isl_pw_aff *right)
{
    static isl_set *(*const relations[])(isl_pw_aff *, isl_pw_aff *) = {isl_pw_aff_lt_set, isl_pw_aff_le_set,
                                                                        isl_pw_aff_gt_set, isl_pw_aff_ge_set,
                                                                        isl_pw_aff_eq_set, isl_pw_aff_ne_set};
    return relations[op - OP_LESS](left, right);
}

/* NULL if it is left out. */
static isl_set *comparison(Model *model, Op op, Expr *left, Expr *right, const Site *site, bool with_data)
{
    if (!type_is_integral(left->type) || left->type->bytes > 8)
        return NULL;
    /* Where data only meets data, the outcome says nothing about any subscript that could be proved. */
    Expr *difference = effects_expand(model->effects, expr_binary(OP_BIT_XOR, left, right));
    if (!with_data && (expr_contains(difference, EXPR_ACCESS) || expr_uses_any(difference, model->effects->assigned)) &&
        !(model->for_proofs && names_counter(model, difference)))
        return NULL;
    return compared(op, affine_value(model, left, site), affine_value(model, right, site));
}

/* Remembered, since each of a chain of flags may name the one before twice. */
static isl_set *flag_condition(Model *model, const Variable *flag, bool outcome, bool with_data, bool *exact)
{
    Declared *declared = g_hash_table_lookup(model->variables, flag);
    Expr *definition = declared ? g_hash_table_lookup(model->effects->definitions, flag) : NULL;
    if (!definition || !expr_is_small(effects_expand(model->effects, definition)))
        return NULL;
    Outcome *known = &declared->outcomes[outcome][with_data];
    if (!known->found) {
        *known = (Outcome){.found = true, .exact = true};
        known->where =
            model_keep(model, affine_condition(model, definition, outcome, &declared->site, with_data, &known->exact));
    }
    *exact = *exact && known->exact;
    return isl_set_copy(known->where);
}

static isl_set *opened_condition(Model *model, Expr *condition, bool outcome, const Site *site, bool with_data,
                                 bool *exact)
{
    Expr **operands = condition->operands;
    if (condition->kind == EXPR_INTEGER)
        return isl_pw_aff_eq_set(constant_value(model, condition->integer), constant_value(model, outcome));
    if (condition->kind == EXPR_UNARY)
        return affine_condition(model, operands[0], !outcome, site, with_data, exact);
    if (expr_is_binary(condition, OP_AND) || expr_is_binary(condition, OP_OR)) {
        isl_set *left = affine_condition(model, operands[0], outcome, site, with_data, exact);
        isl_set *right = affine_condition(model, operands[1], outcome, site, with_data, exact);
        return (condition->op == OP_AND) == outcome ? isl_set_intersect(left, right) : isl_set_union(left, right);
    }
    if (condition->kind == EXPR_BINARY && op_is_comparison(condition->op))
        return comparison(model, outcome ? condition->op : op_negated(condition->op), operands[0], operands[1], site,
                          with_data);
    if (condition->kind == EXPR_CONVERT && operands[0]->type->kind == TYPE_INTEGER)
        return comparison(model, outcome ? OP_NOT_EQUAL : OP_EQUAL, operands[0], expr_integer(operands[0]->type, 0),
                          site, with_data);
    return condition->kind == EXPR_VARIABLE ? flag_condition(model, condition->variable, outcome, with_data, exact)
                                            : NULL;
}

isl_set *affine_condition(Model *model, Expr *condition, bool outcome, const Site *site, bool with_data, bool *exact)
{
    isl_set *set = isl_set_coalesce(opened_condition(model, condition, outcome, site, with_data, exact));
    /* Of the two sides of `x != 0`, a loop's bounds usually leave one. */
    if (set && isl_set_n_basic_set(set) > MAX_DISJUNCTS)
        set = isl_set_coalesce(isl_set_intersect(set, isl_set_copy(site->domain)));
    if (set && isl_set_n_basic_set(set) <= MAX_DISJUNCTS)
        return set;
    isl_set_free(set);
    /* A test of a pointer or a float that is fixed, such as `if (bias)`, can be made before the block. */
    const Symbol *symbol = symbol_for(model, condition, site);
    if (symbol->kind == SYMBOL_INPUT)
        return isl_pw_aff_eq_set(symbol_value(symbol), constant_value(model, outcome));
    *exact = false;
    return isl_pw_aff_domain(constant_value(model, 0));
}

/* To lie above the greatest of three values is one conjunction, though isl finds it as three cases. */
static isl_set *in_one_piece(isl_set *set)
{
    if (isl_set_n_basic_set(set) <= 1)
        return set;
    isl_set *hull = isl_set_from_basic_set(isl_set_unshifted_simple_hull(isl_set_copy(set)));
    bool is_convex = isl_set_is_subset(hull, set) == isl_bool_true;
    isl_set_free(is_convex ? set : hull);
    return is_convex ? hull : set;
}

isl_set *affine_range(Model *model, const Loop *loop)
{
    isl_pw_aff *first = affine_value(model, loop->stmt->value, &loop->body);
    isl_pw_aff *end = affine_value(model, loop->stmt->limit, &loop->body);
    return isl_set_intersect(in_one_piece(isl_pw_aff_ge_set(symbol_value(loop->counter), first)),
                             in_one_piece(isl_pw_aff_lt_set(symbol_value(loop->counter), end)));
}
