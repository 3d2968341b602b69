/* The shapes that the vectoriser chooses, and its reasons for refusing. The drop-in programs check the results. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_interior.h"
#include "backends/cpu/tile.h"
#include "tests/frontend/reading.h"

/* The kernel has these to work with. */
static const char PARAMETERS[] =
    "int n, int k, float a[n][n], float b[n][n], float c[n][n], float *x, float *y, "
    "unsigned char *p, unsigned char *q, struct pixel *in, struct pixel *out, long double *l";

static void expect(void **state, const char *statement, const char *part)
{
    Reading *reading = *state;
    Ir *ir = reading->ir;
    Kernel *kernel =
        read_kernel(reading, ir_format(ir, "struct pixel { float r, g, b; };\nvoid f(%s)\n{\nAE_KERNEL(f) %s\n}\n",
                                       PARAMETERS, statement));
    Plan *plan = plan_kernel(ir, kernel, FP_STRICT, diagnostics_new(ir));
    assert_non_null(plan);
    const char *text = "";
    FOR_EACH (Stage, stage, plan->stages)
        FOR_EACH (char, sentence, explain_tile_functions(ir, stage))
            text = ir_format(ir, "%s%s\n", text, sentence);
    assert_contains(text, part);
}

#define ROWS "for (int i = k; i < n - k; i++) for (int j = k; j < n - k; j++) "
#define SQUARE "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) "
#define LINE "for (int i = 0; i < n; i++) "
static const char FULL_BLOCK[] = "'j' runs in 16 lanes, 4 vectors at a time, and 4 rows of 'i' share their loads";

static void windows_share_loads_however_they_are_written(void **state)
{
    expect(state,
           ROWS "{ float s = 0; for (int u = -k; u <= k; u++) for (int v = -k; v <= k; v++) s += a[i + u][j + v]; "
                "b[i][j] = s; }",
           FULL_BLOCK);
    expect(state,
           ROWS "{ y[i * n + j] = 0; for (int u = -k; u <= k; u++) for (int v = -k; v <= k; v++) y[i * n + j] += x[(i "
                "- u) * n + j - v]; }",
           FULL_BLOCK);
    expect(state,
           ROWS "{ float s = 0; for (int u = i - k; u <= i + k; u++) for (int v = j - k; v <= j + k; v++) s += "
                "a[u][v]; b[i][j] = s; }",
           FULL_BLOCK);
    expect(state,
           ROWS "{ float s = 0; for (int u = -2; u <= 2; u++) for (int v = -2; v <= 2; v++) s += c[u + 2][v + 2] * "
                "a[i + u][j + v]; b[i][j] = s; }",
           FULL_BLOCK);
}

static void borders_do_not_spoil_the_interior(void **state)
{
    expect(state,
           SQUARE "{ float s = 0; for (int u = -2; u <= 2; u++) for (int v = -2; v <= 2; v++) s += a[(i + u + n) % "
                  "n][j + v < 0 ? 0 : j + v >= n ? n - 1 : j + v]; b[i][j] = s; }",
           FULL_BLOCK);
    expect(state,
           SQUARE "{ float s = 0; for (int u = i > k ? i - k : 0; u <= (i + k < n ? i + k : n - 1); u++) for (int v = "
                  "j > k ? j - k : 0; v <= (j + k < n ? j + k : n - 1); v++) s += a[u][v]; b[i][j] = s; }",
           FULL_BLOCK);
}

static void a_test_far_from_the_ends_is_no_border(void **state)
{
    Reading *reading = *state;
    Kernel *kernel = read_kernel(reading, "void f(int n, int m, float *x, float *y) { AE_KERNEL(f) " LINE
                                          "for (int j = 0; j < m; j++) if (j != i) y[i] += x[j]; }");
    const Stage *stage = plan_kernel(reading->ir, kernel, FP_STRICT, diagnostics_new(reading->ir))->stages->pdata[0];
    const Stmt *loop = ((Version *)stage->versions->pdata[0])->tile->statements->pdata[0];
    Interior interior = {{loop, expr_index(reading->ir, 0), loop->limit, loop->value, loop->limit},
                         .holds = expr_bool(reading->ir, true),
                         .changed = stmt_changed(reading->ir, loop)};
    assert_true(stmt_contains(simplify_for_interior(reading->ir, loop->body, &interior), STMT_IF));
}

static void products_are_blocked_in_any_loop_order(void **state)
{
    const char *packed = "'j' runs in 16 lanes, 4 vectors at a time, and 6 rows of 'i' share the packed operands";
    expect(state, SQUARE "for (int t = 0; t < n; t++) c[i][j] += a[i][t] * b[t][j];", packed);
    expect(state, LINE "for (int t = 0; t < n; t++) for (int j = 0; j < n; j++) c[i][j] += a[i][t] * b[t][j];", packed);
    expect(state, "for (int j = 0; j < n; j++) " LINE "for (int t = 0; t < n; t++) c[i][j] += a[i][t] * b[t][j];",
           packed);
    expect(state,
           LINE "{ for (int j = 0; j < n; j++) c[i][j] *= 2; for (int t = 0; t < n; t++) for (int j = 0; j < n; j++) "
                "c[i][j] += a[i][t] * b[t][j]; }",
           packed);
}

static void like_members_become_adjacent_lanes(void **state)
{
    expect(state, LINE "{ out[i].r = in[i].r * x[0]; out[i].g = in[i].g * x[1]; out[i].b = in[i].b * x[2]; }",
           "the 3 members");
    expect(state, LINE "for (int m = 0; m < 4; m++) q[4 * i + m] = p[4 * i + m] / 2;", "the 4 members");
}

static void lanes_are_narrow_only_where_values_fit(void **state)
{
    expect(state, LINE "q[i] = (p[i] * 256 + p[i + 1]) >> 9;", "32 lanes");
    expect(state, LINE "q[i] = (p[i] * 257 + p[i + 1]) >> 9;", "16 lanes");
    expect(state, LINE "q[i] = p[i] * (short)k >> 9;", "32 lanes");
    expect(state, LINE "q[i] = p[i] > p[i + 1] ? p[i] - p[i + 1] : 0;", "64 lanes");
    expect(state, LINE "q[i] = p[i] + p[i + 1] > 200 ? 255 : 0;", "32 lanes");
}

static void small_terms_keep_a_sum_narrow(void **state)
{
    expect(state, "{ " LINE "k += __builtin_abs(p[i] - q[i]); x[0] = k; }", "64 lanes");
    expect(state, "{ " LINE "k += p[i] * q[i]; x[0] = k; }", "32 lanes");
    expect(state, "{ " LINE "k += p[i] * q[i] * p[i + 1]; x[0] = k; }", "16 lanes");
}

#define STEPS "int top = 0; for (int i = 1; i < n; i++) { top += a[i - 1][0] < a[i - 1][9]; "

static void a_steered_window_has_a_core_and_keeps_its_gathers(void **state)
{
    expect(
        state,
        "{ " STEPS
        "for (int j = 0; j < 60; j++) if (top + j >= 0 && top + j < k) a[i][j] = x[p[top + j]] + y[top + j]; } }",
        "'j' runs in 16 lanes, in the iterations that pass a test made ahead of it; what depends only on the position");
    expect(state,
           "{ float one[64] = {0}, two[64] = {0}, *now = one, *old = two; " STEPS
           "for (int j = 0; j < 60; j++) a[i][j] = now[j] = old[j + (top & 3)] + x[j]; float *t = now; now = old; old "
           "= t; } }",
           "'j' runs in 16 lanes, in the iterations that pass a test");
}

static void halved_subscripts_pair_their_iterations(void **state)
{
    expect(state, LINE "y[i] = x[i / 2] + x[(i + 1) >> 1];", "two iterations to a lane");
}

static void refusals_name_their_cause(void **state)
{
    expect(state, LINE "l[i] *= 2;", "has type long double");
    expect(state, LINE "y[i] = x[p[i]];", "'i' is not vectorised: too much of its work");
    expect(state, LINE "x[i + 1] += x[i];", "no loop has independent iterations");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        READING_TEST(windows_share_loads_however_they_are_written),
        READING_TEST(borders_do_not_spoil_the_interior),
        READING_TEST(a_test_far_from_the_ends_is_no_border),
        READING_TEST(products_are_blocked_in_any_loop_order),
        READING_TEST(like_members_become_adjacent_lanes),
        READING_TEST(lanes_are_narrow_only_where_values_fit),
        READING_TEST(small_terms_keep_a_sum_narrow),
        READING_TEST(a_steered_window_has_a_core_and_keeps_its_gathers),
        READING_TEST(halved_subscripts_pair_their_iterations),
        READING_TEST(refusals_name_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
