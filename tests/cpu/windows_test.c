/* The memory of a steered window is bounded without running its recurrence, where its place allows. */
#include "aecute/ir/walk.h"
#include "aecute/model/array.h"
#include "aecute/plan/plan.h"
#include "tests/frontend/reading.h"

#include <string.h>

static ExtentKind extent_when(void **state, const char *move)
{
    Reading *reading = *state;
    Ir *ir = reading->ir;
    Kernel *kernel = read_kernel(
        reading, ir_format(ir,
                           "void f(int n, int steps, const int *start, const float *samples, float *out)\n{\n"
                           "AE_KERNEL(f) for (int r = 0; r < n; r++) { float score[32] = {0}; "
                           "int top = 0, first = start[r], length = start[r + 1] - first; "
                           "for (int i = 0; i < steps; i++) { %s; for (int j = 0; j < 32; j++) "
                           "if (top + j < length) score[j] += samples[first + top + j]; } out[r] = score[9]; }\n}\n",
                           move));
    Plan *plan = plan_kernel(ir, kernel, FP_STRICT, diagnostics_new(ir));
    assert_non_null(plan);
    FOR_EACH (Stage, stage, plan->stages)
        FOR_EACH (Array, array, stage->arrays)
            if (strcmp(array->name, "samples") == 0)
                return array->extent;
    return EXTENT_UNKNOWN;
}

static void a_window_that_only_advances_needs_no_lower_test(void **state)
{
    assert_int_equal(extent_when(state, "top += score[0] < score[31]"), EXTENT_BOUND);
    assert_int_equal(extent_when(state, "if (score[0] < score[31]) top++; else if (score[3] > 9) top = 0"),
                     EXTENT_BOUND);
}

static void one_that_may_go_back_is_followed(void **state)
{
    assert_int_equal(extent_when(state, "top += score[0] < score[31] ? 1 : -1"), EXTENT_EXACT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        READING_TEST(a_window_that_only_advances_needs_no_lower_test),
        READING_TEST(one_that_may_go_back_is_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
