/* Polynomials, and flat subscripts taken apart, against evaluation. */
#include "aecute/ir/describe.h"
#include "aecute/ir/place.h"
#include "aecute/ir/walk.h"
#include "aecute/passes/indices.h"
#include "aecute/passes/polynomial.h"
#include "tests/model/arithmetic.h"
#include "tests/model/trial.h"

enum { Y, X, W, H, VARIABLES };

static Expr *variable_at(const Trial *trial, int index)
{
    return expr_variable(trial->variables->pdata[index]);
}

static void declare_variables(Trial *trial)
{
    static const char *const names[] = {"y", "x", "w", "h"};
    for (int i = 0; i < VARIABLES; i++)
        set_value(trial, new_variable(trial, type_index(trial->ir), names[i])->variable, roll(trial, -9, 9));
}

static Expr *random_polynomial(Trial *trial, int depth)
{
    static const Op operators[] = {OP_ADD, OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_MULTIPLY, OP_MIN};
    if (!depth)
        return roll(trial, 0, 2) ? variable_at(trial, roll(trial, 0, VARIABLES - 1))
                                 : expr_index(trial->ir, roll(trial, -3, 17));
    Expr *left = random_polynomial(trial, depth - 1), *right = random_polynomial(trial, roll(trial, 0, depth - 1));
    return expr_binary(operators[roll(trial, 0, G_N_ELEMENTS(operators) - 1)], left, right);
}

static int64_t value_of(const Trial *trial, const Expr *expr)
{
    int64_t value = 0;
    assert_true(evaluate(expr, trial->values, &value));
    return value;
}

static bool collects_exactly(Trial *trial)
{
    declare_variables(trial);
    Expr *expr = random_polynomial(trial, 3), *other = random_polynomial(trial, 2);
    int64_t value = value_of(trial, expr);
    assert_int_equal(value_of(trial, expr_collected(expr)), value);

    Ring *ring = ring_new(trial->ir);
    const Polynomial *a = polynomial_of(ring, expr), *b = polynomial_of(ring, other),
                     *product = polynomial_multiply(a, b);
    assert_true(polynomial_equal(polynomial_add(polynomial_add(a, 3, b), -3, b), a));
    if (product)
        assert_int_equal(value_of(trial, polynomial_expr(product)), value * value_of(trial, other));

    Variable *x = trial->variables->pdata[X];
    Expr *slope = expr_slope(expr, x), *further = expr_replace(expr, x, expr_plus(expr_variable(x), 5));
    if (slope)
        assert_int_equal(value_of(trial, further), value + 5 * value_of(trial, slope));
    return product && slope;
}

static void polynomials_keep_values(void **state)
{
    (void)state;
    check_property(collects_exactly, 5000, 4);
}

/* for (y) for (x) a[first] = a[second]; returns the assignment after the subscripts are split. */
static const Stmt *split_copy(Trial *trial, Expr *first, Expr *second)
{
    Ir *ir = trial->ir;
    Expr *a = expr_variable(variable_new(type_pointer(ir), "a")), *zero = expr_index(ir, 0);
    Stmt *copy = stmt_assign(expr_element(type_float(ir, 4), a, first), expr_element(type_float(ir, 4), a, second));
    Stmt *row = stmt_for(trial->variables->pdata[X], zero, variable_at(trial, W), copy);
    split_subscripts(ir, stmt_as_block(ir, stmt_for(trial->variables->pdata[Y], zero, variable_at(trial, H), row)),
                     &(IndexRules){0});
    return copy;
}

static bool splits_exactly(Trial *trial)
{
    declare_variables(trial);
    Expr *row = expr_multiply(variable_at(trial, Y), random_polynomial(trial, 1));
    Expr *first = expr_add(row, random_polynomial(trial, 2)), *second = random_polynomial(trial, 3);
    const Stmt *copy = split_copy(trial, first, second);
    Place target = place_of(copy->target), source = place_of(copy->value);
    assert_int_equal(value_of(trial, place_byte_offset(&target)), 4 * value_of(trial, first));
    assert_int_equal(value_of(trial, place_byte_offset(&source)), 4 * value_of(trial, second));
    assert_int_equal(target.rank, source.rank);
    for (int d = 0; d < target.rank; d++) {
        const Expr *pitch = target.subscripts[d].pitch;
        assert_true(expr_equal(pitch, source.subscripts[d].pitch));
        assert_false(expr_uses(pitch, trial->variables->pdata[X]) || expr_uses(pitch, trial->variables->pdata[Y]));
    }
    return target.rank > 1;
}

static void split_subscripts_keep_addresses(void **state)
{
    (void)state;
    check_property(splits_exactly, 5000, 4);
}

static bool splits_along_rows(Trial *trial)
{
    declare_variables(trial);
    Expr *w = variable_at(trial, W), *x = variable_at(trial, X), *row = expr_multiply(variable_at(trial, Y), w);
    const Stmt *copy =
        split_copy(trial, expr_subtract(expr_add(row, expr_plus(w, -1)), x), expr_subtract(expr_add(row, x), w));
    assert_string_equal(describe_expr(copy->target), "a[y][w - x - 1]");
    assert_string_equal(describe_expr(copy->value), "a[y - 1][x]");
    return true;
}

static void mirrored_and_shifted_rows_are_found(void **state)
{
    (void)state;
    check_property(splits_along_rows, 1, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(polynomials_keep_values),
                                       cmocka_unit_test(split_subscripts_keep_addresses),
                                       cmocka_unit_test(mirrored_and_shifted_rows_are_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
