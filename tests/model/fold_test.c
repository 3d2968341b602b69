/* The folding constructors against C's own arithmetic. */
#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "tests/model/arithmetic.h"
#include "tests/model/trial.h"

#include <math.h>

static bool keeps_its_value(Trial *trial)
{
    Expr *plain = random_expression(trial, roll(trial, 1, 4)), *simpler = folded(plain);
    assert_ptr_equal(simpler->type, plain->type);
    bool compared = false;
    for (int round = 0; round < 8; round++) {
        roll_values(trial);
        int64_t expected, actual;
        if (!evaluate(plain, trial->values, &expected))
            continue;
        if (!evaluate(simpler, trial->values, &actual) || actual != expected)
            fail_msg("seed %u: %s became %s", trial->seed, describe_expr(plain), describe_expr(simpler));
        Expr *constant = simpler;
        FOR_EACH (Variable, variable, trial->variables) {
            const int64_t *value = g_hash_table_lookup(trial->values, variable);
            constant = expr_replace(constant, variable, expr_integer(variable->type, *value));
        }
        if (!evaluate(constant, NULL, &actual) || actual != expected)
            fail_msg("seed %u: %s became %s", trial->seed, describe_expr(plain), describe_expr(constant));
        compared |= constant->kind == EXPR_INTEGER;
    }
    return compared;
}

static void folding_keeps_values(void **state)
{
    (void)state;
    check_property(keeps_its_value, 20000, 2);
}

static void what_would_trap_is_left_alone(void **state)
{
    (void)state;
    Ir *ir = ir_new();
    Expr *least = expr_index(ir, INT64_MIN);
    assert_int_equal(expr_binary(OP_DIVIDE, least, expr_index(ir, -1))->kind, EXPR_BINARY);
    assert_int_equal(expr_binary(OP_REMAINDER, least, expr_index(ir, 0))->kind, EXPR_BINARY);
    assert_int_equal(expr_binary(OP_SHIFT_RIGHT, least, expr_index(ir, 64))->kind, EXPR_BINARY);
    ir_free(ir);
}

static void floating_point_is_rounded_but_not_regrouped(void **state)
{
    (void)state;
    Ir *ir = ir_new();
    const Type *single = type_float(ir, 4);
    Expr *x = expr_variable(variable_new(single, "x")), *zero = expr_real(single, 0);
    assert_int_equal(expr_add(x, zero)->kind, EXPR_BINARY);
    assert_int_equal(expr_multiply(x, zero)->kind, EXPR_BINARY);
    assert_int_equal(expr_subtract(x, x)->kind, EXPR_BINARY);
    assert_int_equal(expr_not(expr_binary(OP_LESS, x, zero))->kind, EXPR_UNARY);
    assert_true(signbit(expr_unary(OP_NEGATE, zero)->real));
    assert_true(expr_convert(single, expr_index(ir, 16777217))->real == 16777216);
    ir_free(ir);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(folding_keeps_values),
                                       cmocka_unit_test(what_would_trap_is_left_alone),
                                       cmocka_unit_test(floating_point_is_rounded_but_not_regrouped)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
