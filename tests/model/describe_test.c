/* Expressions and places as a user would write them. */
#include "aecute/ir/describe.h"
#include "aecute/model/members.h"
#include "tests/model/trial.h"

static void operators_read_as_in_source(void **state)
{
    (void)state;
    Ir *ir = ir_new();
    Expr *i = expr_variable(variable_new(type_index(ir), "i")), *w = expr_variable(variable_new(type_index(ir), "w"));
    Expr *sum = expr_add(i, w);
    assert_string_equal(describe_expr(expr_subtract(w, sum)), "w - (i + w)");
    assert_string_equal(describe_expr(expr_add(i, expr_unary(OP_NEGATE, sum))), "i - (i + w)");
    assert_string_equal(describe_expr(expr_add(i, expr_index(ir, -1))), "i - 1");
    assert_string_equal(describe_expr(expr_binary(OP_BIT_AND, sum, w)), "(i + w) & w");
    ir_free(ir);
}

/* Of `struct { struct { float x, y; } at; float mass, charge; } p[]`. */
static const char *joined(Ir *ir, unsigned chosen)
{
    static const char *const members[] = {".at.x", ".at.y", ".mass", ".charge"};
    Subscript element = {expr_variable(variable_new(type_index(ir), "i")), expr_index(ir, 1), expr_index(ir, 0), 16};
    GPtrArray *accesses = ir_list(ir);
    Place place = {.base = expr_variable(variable_new(type_pointer(ir), "p")), .rank = 1, .subscripts = {element}};
    for (size_t member = 0; member < G_N_ELEMENTS(members); member++, place.offset += 4) {
        place.members[1] = members[member];
        for (int twice = 0; twice < 2 && (chosen >> member & 1); twice++)
            g_ptr_array_add(accesses, expr_access(type_float(ir, 4), &place));
    }
    return join_texts(ir, describe_with_members_joined(ir, accesses), ", ");
}

static void members_are_joined(void **state)
{
    (void)state;
    Ir *ir = ir_new();
    assert_string_equal(joined(ir, 0xF), "p[i]");
    assert_string_equal(joined(ir, 0x7), "p[i].at, p[i].mass");
    assert_string_equal(joined(ir, 0xA), "p[i].at.y, p[i].charge");
    ir_free(ir);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(operators_read_as_in_source),
                                       cmocka_unit_test(members_are_joined)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
