/* How a kernel is joined to its file: its text, its captures, and the flags and errors of the parse. */
#include "tests/frontend/reading.h"

#include <string.h>

/* Each capture's text, with "=" if it is assigned and "!" if that value is dead; then the mentions, with "~". */
static const char *describe_captures(Reading *reading, const char *source)
{
    const Kernel *kernel = read_kernel(reading, source);
    GString *text = g_string_new("");
    FOR_EACH (Capture, capture, kernel->captures)
        g_string_append_printf(text, "%s%s%s ", capture->text, capture->assigned ? "=" : "", capture->live ? "" : "!");
    FOR_EACH (char, mention, kernel->mentions)
        g_string_append_printf(text, "~%s ", mention);
    return g_strchomp(ir_own_string(reading->ir, text));
}

static void variables_are_captured_by_value_unless_a_pointer_can_reach_them(void **state)
{
    assert_string_equal(describe_captures(*state, "int g, i, t[4]; void use(int *);"
                                                  "void f(int n, int m) { struct { int x; } s = {1}; use(&m);"
                                                  "AE_KERNEL(k) for (i = 0; i < n; i++) t[i] = g + m + s.x; }"),
                        "i= n &g &m &s t");
}

static void constants_fold_and_simple_locals_are_declared_again(void **state)
{
    const char *source = "void f(int k, int *a) { const float h = 0.5f; int n = 8; int side = 2 * k + 1;"
                         "AE_KERNEL(k) a[side] = n * h; }";
    assert_string_equal(describe_captures(*state, source), "a k ~side ~n ~h");
    assert_string_equal(describe_body(*state, read_kernel(*state, source)), "int side = 2 * k + 1; a[side] = 8 * 0.5;");
    assert_string_equal(describe_captures(*state, "void f(int k, int *a) { int side = 2 * k; k++;"
                                                  "AE_KERNEL(k) a[side] = 0; }"),
                        "a side");
    assert_string_equal(describe_captures(*state, "void f(int k, int *a) { int side = 2 * k; { float k;"
                                                  "AE_KERNEL(k) a[side] = 0; } }"),
                        "a side");
}

static void assert_liveness(void **state, const char *before, const char *kernel, const char *after, bool live)
{
    Reading *reading = *state;
    const char *source =
        ir_format(reading->ir, "void f(int *a) { int i = a[0]; %s AE_KERNEL(k) %s %s }", before, kernel, after);
    assert_contains(ir_format(reading->ir, "%s ", describe_captures(reading, source)), live ? "i= " : "i=! ");
}

static void a_value_is_dead_only_if_nothing_can_read_it(void **state)
{
    const char *loop = "for (i = 0; i < 9; i++) a[i] = 0;";
    assert_liveness(state, "", loop, "", false);
    assert_liveness(state, "", loop, "for (i = 0; i < 9; i++) a[i] = 1;", false);
    assert_liveness(state, "while (a[1]) {", loop, "}", false);
    assert_liveness(state, "", loop, "a[0] = i;", true);
    assert_liveness(state, "", loop, "i = i + 1; a[0] = i;", true);
    assert_liveness(state, "", loop, "if (a[1]) i = 0; a[0] = i;", true);
    assert_liveness(state, "while (a[i]) {", loop, "}", true);
    assert_liveness(state, "while (a[1]) {", "a[i++] = 0;", "}", true);
    assert_liveness(state, "for (i = 0; a[i]; a++)", "i = 2;", "", true);
    assert_liveness(state, "again: a[0] = i;", loop, "goto again;", true);
}

static void assert_text(void **state, const char *before, const char *text, const char *after)
{
    Reading *reading = *state;
    const char *source = ir_format(reading->ir, "%s%s%s", before, text, after);
    const Kernel *kernel = read_kernel(reading, source);
    assert_int_equal(kernel->begin, strlen(before));
    assert_int_equal(kernel->end, strlen(before) + strlen(text));
}

static void a_kernel_is_the_bytes_up_to_the_end_of_its_statement(void **state)
{
    const char *start = "\xef\xbb\xbf#define SAME(x) x\r\n#define ZERO SAME(0)\r\n#define END ;\r\n"
                        "void f(int *\xc3\xa4) {\r\n\t";
    assert_text(state, start, "AE_KERNEL(k)\r\n{ *\xc3\xa4 = 0; }", ";\r\n}");
    assert_text(state, start, "AE_KERNEL(k) *\xc3\xa4 = SAME((1)) /* ; */ ;", "; }");
    assert_text(state, start, "AE_KERNEL(k) *\xc3\xa4 = ZERO\r\n;", " }");
    assert_text(state, start, "AE_KERNEL(k) SAME(*\xc3\xa4 = 0;)", " }");
    assert_text(state, start, "AE_KERNEL(k) *\xc3\xa4 = 0 END", " }");
    assert_text(state, start, "AE_KERNEL(k) do\r\n#if 0\r\n}\r\n#endif\r\n; while (0);", " }");
    assert_text(state, start, "AE_KERNEL(k) *\xc3\xa4 = 0\r\n#if 0\r\n+ 1\r\n#endif\r\n;", " }");
}

static void only_the_flags_that_change_the_meaning_are_used(void **state)
{
    const SourceFile *file = read_source(*state, "void f(int *a) { AE_KERNEL(k) *a = SIZE + (char)-1; }",
                                         "-O3 -fipa-pta -D SIZE=1 -funsigned-char -Wl,-Dx -o -DSIZE=2 -lm");
    assert_non_null(file);
    assert_string_equal(describe_body(*state, file->kernels->pdata[0]), "a[0] = 256;");
}

static void a_refused_kernel_leaves_the_others(void **state)
{
    Reading *reading = *state;
    const SourceFile *file =
        read_source(reading, "int g(void);\nvoid f(int *a) {\nAE_KERNEL(bad) *a = g();\nAE_KERNEL(good) *a = 0; }", "");
    assert_int_equal(file->kernels->len, 1);
    assert_string_equal(((const Kernel *)file->kernels->pdata[0])->name, "good");
    assert_contains(reading->errors, ir_format(reading->ir, "%s:3:21: error: ", reading->path));
    assert_int_equal(read_source(reading, "int x;", "")->kernels->len, 0);
}

static void files_that_cannot_be_used_are_explained(void **state)
{
    Reading *reading = *state;
    write_file(reading, "kernel.h", "static void f(int *a) { AE_KERNEL(k) *a = 0; }");
    assert_int_equal(read_source(reading, "#include \"kernel.h\"\n", "")->kernels->len, 0);
    assert_contains(reading->errors, "kernel.h:1:25: error: kernel 'k' is in an included file");
    assert_null(read_source(reading, "int x = ;", ""));
    assert_contains(reading->errors, ":1:9: error: expected expression");
    assert_null(read_source(reading, "int x;", "-std=c1000"));
    assert_contains(reading->errors, "c1000");

    Diagnostics *diagnostics = diagnostics_new(reading->ir);
    assert_null(frontend_read(reading->ir, reading->folder, (char *[]){NULL}, INCLUDE_DIRECTORY, diagnostics));
    assert_int_equal(diagnostics_count(diagnostics), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        READING_TEST(variables_are_captured_by_value_unless_a_pointer_can_reach_them),
        READING_TEST(constants_fold_and_simple_locals_are_declared_again),
        READING_TEST(a_value_is_dead_only_if_nothing_can_read_it),
        READING_TEST(a_kernel_is_the_bytes_up_to_the_end_of_its_statement),
        READING_TEST(only_the_flags_that_change_the_meaning_are_used),
        READING_TEST(a_refused_kernel_leaves_the_others),
        READING_TEST(files_that_cannot_be_used_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
