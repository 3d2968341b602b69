/* Large kernels are accepted up to the stated limits, and refused beyond them without a crash. */
#include "tests/frontend/reading.h"

static const char *repeated(Reading *reading, const char *text, int count)
{
    GString *all = g_string_new("");
    while (count-- > 0)
        g_string_append(all, text);
    return ir_own_string(reading->ir, all);
}

/* The kernel is `open` so many times, then `middle`, then `close` as often. */
static const char *errors_of_nest(Reading *reading, const char *open, int count, const char *middle, const char *close)
{
    read_source(reading,
                ir_format(reading->ir, "void f(int n, int *a) { AE_KERNEL(k) { %s %s %s; } }",
                          repeated(reading, open, count), middle, repeated(reading, close, count)),
                "");
    return reading->errors;
}

static void long_flat_code_is_accepted(void **state)
{
    assert_string_equal(errors_of_nest(*state, "", 900, "n = 0", " + a[1]"), "");
    assert_string_equal(errors_of_nest(*state, "if (a[0]) n++; else ", 500, " n--", ""), "");
    assert_string_equal(errors_of_nest(*state, "while (a[n]) { if (n++) break; }", 2000, "", ""), "");
    assert_string_equal(errors_of_nest(*state, "for (int i = 0; i < n; i++)", 32, "*a = 0", ""), "");
}

static void absurd_nesting_is_refused(void **state)
{
    assert_contains(errors_of_nest(*state, "for (int i = 0; i < n; i++)", 33, "*a = 0", ""), "32 nested loops");
    assert_contains(errors_of_nest(*state, "if (n)", 5000, "*a = 0", ""), "limit of 1000 levels");
    assert_contains(errors_of_nest(*state, "~", 20000, "n", ""), "limit of 10000 levels");
    assert_contains(errors_of_nest(*state, "", 2000, "n = 0", " + n"), "limit of 1000 levels");
    assert_contains(errors_of_nest(*state, "(", 20000, "n", ")"), "maximum of 256");
    assert_contains(errors_of_nest(*state, "", 1, "int b[1][1][1][1][1][1][1][1][1]; a = ********b", ""),
                    "8 subscripts");
}

/* Each helper calls the one before it `calls` times. */
static const char *errors_of_helpers(Reading *reading, int depth, int calls)
{
    GString *source = g_string_new("static int h0(int x) { return x; }\n");
    for (int i = 1; i < depth; i++)
        g_string_append_printf(source, "static int h%d(int x) { return 1%s; }\n", i,
                               repeated(reading, ir_format(reading->ir, " + h%d(x)", i - 1), calls));
    g_string_append_printf(source, "void f(int *a) { AE_KERNEL(k) *a = h%d(*a); }", depth - 1);
    read_source(reading, ir_own_string(reading->ir, source), "");
    return reading->errors;
}

static void inlining_is_bounded(void **state)
{
    assert_string_equal(errors_of_helpers(*state, 64, 1), "");
    assert_contains(errors_of_helpers(*state, 65, 1), "limit of 64 levels of calls");
    assert_contains(errors_of_helpers(*state, 60, 2), "limit of 200000 operations in inlined helpers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        READING_TEST(long_flat_code_is_accepted),
        READING_TEST(absurd_nesting_is_refused),
        READING_TEST(inlining_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
