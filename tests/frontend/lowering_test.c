/* The shapes of IR that the later layers rely on. That they mean what the C does is tried in tests/programs. */
#include "aecute/ir/describe.h"
#include "aecute/ir/place.h"
#include "aecute/ir/walk.h"
#include "tests/frontend/reading.h"

static Kernel *kernel_of(Reading *reading, const char *statements)
{
    static const char surroundings[] =
        "typedef struct { float x, y; int tags[4]; } Item;\n"
        "static int clamp(int v, int top) { if (v < 0) return 0; else if (v > top) return top; return v; }\n"
        "static int at(int row, int column, int pitch) { return row * pitch + column; }\n"
        "static float sqrtf(float v) { return v; }\n"
        "void f(int n, int w, unsigned long count, int *a, float s, float m[n][w], Item *items, float **rows) {\n";
    return read_kernel(reading, ir_format(reading->ir, "%s AE_KERNEL(k) %s }", surroundings, statements));
}

static void assert_lowers(void **state, const char *statements, const char *expected)
{
    assert_string_equal(describe_body(*state, kernel_of(*state, statements)), expected);
}

static void effects_become_statements_without_needless_temporaries(void **state)
{
    assert_lowers(state, "s += a[n];", "s = s + a[n];");
    assert_lowers(state, "a[0] = a[1] = 0;", "a[1] = 0; a[0] = 0;");
    assert_lowers(state, "w = n > 0 && a[n] ? a[n] : -1;", "w = n > 0 && a[n] != 0 ? a[n] : -1;");
    assert_lowers(state, "n > 0 && w++;", "if (n > 0) { w = w + 1; }");
}

static void simple_helpers_give_plain_values(void **state)
{
    assert_lowers(state, "w = clamp(n, 9);", "int v = n; int top = 9; w = v < 0 ? 0 : v > top ? top : v;");
    assert_lowers(state, "w = n ? at(n, 1, w) : 0;", "w = n != 0 ? n * w + 1 : 0;");
    assert_lowers(state, "s = sqrtf(s);", "float v = s; s = v;");
}

static void jumps_need_flags_only_to_leave_loops(void **state)
{
    assert_lowers(state, "for (int i = 0; i < n; i++) { if (a[i]) continue; w++; }",
                  "for (i = 0; i < n; i += 1) { if (a[i] == 0) { w = w + 1; } }");
    assert_lowers(state, "for (int i = 0; i < n; i++) { if (a[i]) break; w++; }",
                  "_Bool stop = 0; for (i = 0; i < n; i += 1) { if (a[i] != 0) { stop = 1; } else { w = w + 1; } "
                  "if (stop) break; }");
    assert_lowers(state, "switch (n) { default: w = 0; break; case 1: case 2: w = 1; }",
                  "if (n == 1 || n == 2) { w = 1; } else { w = 0; }");
}

static void loops_that_count_are_recognised(void **state)
{
    static const char *const counting[] = {
        "for (; n > w; w = w + 2) a[w] = 0;",
        "for (short i = 9; i >= 0; --i) a[i] = 0;",
        "for (int i = 0, *p = a; i != n; i++, p += 2) *p = 0;",
        "for (int i = 0; i < at(n, 1, w); i += clamp(w, 8)) a[i] = 0;",
        "for (int i = 0; i < n && a[i]; i++) a[i] = 0;",
        "for (unsigned long i = 0; i + 4 <= count; i += 4) a[i] = 0;",
        "for (unsigned long i = count; i-- > 0;) a[i] = 0;",
        "while (n--) a[n] = 0;",
        "while (w < n) a[w++] = 0;",
        "for (int *p = a; p < a + n; p++) *p = 0;",
    };
    static const char *const others[] = {
        "for (int i = 1; i < n; i *= 2) a[i] = 0;",
        "for (int i = 0; i < n; i++) i += a[i];",
        "for (int i = 1; i < n; i += i & -i) a[i] = 0;",
        "while (w < n) { if (a[w]--) continue; w++; }",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(counting); i++)
        assert_true(stmt_contains(kernel_of(*state, counting[i])->body, STMT_FOR));
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_true(stmt_contains(kernel_of(*state, others[i])->body, STMT_WHILE));
}

static void a_pointer_walk_counts_to_the_length_of_its_row(void **state)
{
    const Kernel *kernel = kernel_of(*state, "{ int *p = a + n, *end = p + w; while (p < end) *p++ = 0; }");
    assert_contains(describe_body(*state, kernel), "for (p_index = 0; p_index < w; p_index += 1)");
}

static Place target_of(void **state, const char *assignment)
{
    return place_of(((const Stmt *)kernel_of(*state, assignment)->body->statements->pdata[0])->target);
}

static void subscripts_carry_pitches_and_extents(void **state)
{
    Place cell = target_of(state, "(*(m + 2))[3] = 0;");
    assert_int_equal(cell.rank, 2);
    assert_string_equal(describe_expr(cell.subscripts[0].pitch), "w");
    assert_string_equal(describe_expr(cell.subscripts[0].extent), "n");
    assert_string_equal(describe_expr(cell.subscripts[1].extent), "w");
    assert_int_equal(cell.subscripts[0].bytes, sizeof(float));

    Place tag = target_of(state, "items->tags[n] = 0;");
    assert_int_equal(tag.offset, 2 * sizeof(float));
    assert_string_equal(tag.members[1], ".tags");
    assert_true(expr_is_integer(tag.subscripts[0].extent, 0));
    assert_true(expr_is_integer(tag.subscripts[1].extent, 4));
}

static void regions_are_accesses_with_spans(void **state)
{
    assert_lowers(state, "for (int i = 0; i < n; i++) { AE_READS(m[i], rows[i], items[i], s); }",
                  "for (i = 0; i < n; i += 1) { AE_SPACE(i); AE_READS(m[i][AE_ALL], rows[i][AE_ALL], items[i].x, "
                  "items[i].y, items[i].tags[AE_ALL]); }");
    assert_lowers(state, "for (int i = 0; i < n; i++) { AE_READS(a[at(AE_SPAN(0, i), 1, w)]); }",
                  "for (i = 0; i < n; i += 1) { AE_SPACE(i); AE_READS(a[AE_SPAN(0, i) * w + 1]); }");
    assert_lowers(state, "AE_SHAPE(a, n, w) AE_SHAPE(rows, n, w) {}",
                  "AE_SHAPE(a[AE_SPAN(0, n - 1) * w + AE_SPAN(0, w - 1)]); "
                  "AE_SHAPE(rows[AE_SPAN(0, n - 1)], rows[AE_SPAN(0, n - 1)][AE_SPAN(0, w - 1)]);");
}

static void a_space_comes_first_with_its_outermost_counter_first(void **state)
{
    const Kernel *kernel = kernel_of(
        *state, "for (int i = 0; i < n; i++) for (int j = 0; j < w; j++) { AE_TILE(64, 8); AE_SPACE(j, i); }");
    assert_contains(describe_body(*state, kernel), "{ AE_SPACE(i, j); AE_TILE(8, 64); }");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        READING_TEST(effects_become_statements_without_needless_temporaries),
        READING_TEST(simple_helpers_give_plain_values),
        READING_TEST(jumps_need_flags_only_to_leave_loops),
        READING_TEST(loops_that_count_are_recognised),
        READING_TEST(a_pointer_walk_counts_to_the_length_of_its_row),
        READING_TEST(subscripts_carry_pitches_and_extents),
        READING_TEST(regions_are_accesses_with_spans),
        READING_TEST(a_space_comes_first_with_its_outermost_counter_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
