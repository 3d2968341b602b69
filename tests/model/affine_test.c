/* The model's values against C's: truncating division, remainders, narrowing and unsigned wrap. */
#include "aecute/ir/describe.h"
#include "aecute/model/affine.h"
#include "aecute/model/symbols.h"
#include "tests/model/arithmetic.h"
#include "tests/model/trial.h"

#include <isl/val.h>

static isl_val *number(const Model *model, const Type *type, int64_t value)
{
    return type->is_signed ? isl_val_int_from_si(model->isl, value) : isl_val_int_from_ui(model->isl, value);
}

/* Gives each symbol its value. NULL if C gives one none, or if it is past what a stage requires of its inputs. */
static isl_set *at_values(const Trial *trial, const Model *model, isl_set *set)
{
    FOR_EACH (Symbol, symbol, model->symbols) {
        int64_t value;
        const Type *type = symbol->expr->type;
        if (!evaluate(symbol->expr, trial->values, &value) || value > INPUT_LIMIT ||
            value < (type->is_signed ? -INPUT_LIMIT : 0))
            return isl_set_free(set);
        int position = isl_set_find_dim_by_id(set, isl_dim_param, symbol->id);
        if (position >= 0)
            set = isl_set_fix_val(set, isl_dim_param, position, number(model, type, value));
    }
    return set;
}

static Model *empty_model(Trial *trial)
{
    return model_build(model_context(trial->ir), trial->ir, stmt_block(trial->ir), NULL, true);
}

static bool agrees_with_c(Trial *trial, Model *model, Expr *expr)
{
    isl_set *graph = model_keep(model, isl_set_from_pw_aff(affine_value(model, expr, &model->outside)));
    bool compared = false;
    for (int round = 0; graph && round < 12; round++) {
        roll_values(trial);
        model_renew_budget(model);
        int64_t expected;
        isl_set *values = model_keep(model, at_values(trial, model, isl_set_copy(graph)));
        if (!values || !evaluate(expr, trial->values, &expected))
            continue;
        isl_set *right = isl_set_fix_val(isl_set_copy(values), isl_dim_set, 0, number(model, expr->type, expected));
        if (isl_set_is_empty(values) != isl_bool_false ||
            isl_set_is_equal(values, model_keep(model, right)) != isl_bool_true)
            fail_msg("seed %u: %s is %s, not %ld", trial->seed, describe_expr(expr), isl_set_to_str(values),
                     (long)expected);
        compared = true;
    }
    return compared;
}

static bool has_the_value_of_c(Trial *trial)
{
    return agrees_with_c(trial, empty_model(trial), folded(random_expression(trial, roll(trial, 1, 3))));
}

static void values_are_those_of_c(void **state)
{
    (void)state;
    check_property(has_the_value_of_c, 6000, 2);
}

/* A symbol for the whole expression would agree too, but prove nothing. */
static bool opens_the_usual_forms(Trial *trial)
{
    Ir *ir = trial->ir;
    const Type *type = type_integer(ir, 4, trial->seed % 2);
    Expr *i = new_variable(trial, type, "i"), *three = expr_integer(type, 3);
    Expr *forms[] = {expr_binary(OP_DIVIDE, i, three),  expr_binary(OP_REMAINDER, i, three),
                     expr_subtract(i, three),           expr_binary(OP_SHIFT_RIGHT, i, three),
                     expr_binary(OP_BIT_AND, i, three), expr_convert(type_integer(ir, 4, !type->is_signed), i)};
    for (size_t form = 0; form < G_N_ELEMENTS(forms); form++) {
        Model *model = empty_model(trial);
        assert_true(agrees_with_c(trial, model, forms[form]));
        assert_int_equal(model->symbols->len, 1);
        assert_true(expr_equal(((Symbol *)model->symbols->pdata[0])->expr, i));
    }
    return true;
}

static void usual_forms_are_affine(void **state)
{
    (void)state;
    check_property(opens_the_usual_forms, 8, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_are_those_of_c),
                                       cmocka_unit_test(usual_forms_are_affine)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
