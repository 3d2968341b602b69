/* Dependence tests and boxes against the enumeration of small nests, with isl's usual budget and with hardly any. */
#include "aecute/ir/describe.h"
#include "aecute/model/bounds.h"
#include "aecute/model/dependences.h"
#include "aecute/model/symbols.h"
#include "tests/model/arithmetic.h"
#include "tests/model/trial.h"

/* for (i) for (j) if (guard) a[written] = a[read]; */
typedef struct {
    Stmt *outer, *inner;
    Expr *counters[2], *guard, *written, *read;
} Nest;

typedef struct {
    int64_t counters[2], written, read;
} Instance;

typedef struct {
    bool conflicts[2], carries[2], permutable;
    int64_t first, last; /* of what is written */
} Truth;

static Expr *random_subscript(Trial *trial, const Nest *nest)
{
    Ir *ir = trial->ir;
    Expr *sum = expr_index(ir, roll(trial, -6, 6));
    for (int d = 0; d < 2; d++)
        sum = expr_add(expr_multiply(expr_index(ir, roll(trial, -2, d ? 2 : 7)), nest->counters[d]), sum);
    return roll(trial, 0, 3)
               ? sum
               : expr_binary(roll(trial, 0, 1) ? OP_DIVIDE : OP_REMAINDER, sum, expr_index(ir, roll(trial, 2, 5)));
}

static Nest random_nest(Trial *trial)
{
    Ir *ir = trial->ir;
    Nest nest = {.counters = {new_variable(trial, type_index(ir), "i")}};
    nest.counters[1] = new_variable(trial, type_index(ir), "j");
    nest.written = random_subscript(trial, &nest);
    nest.read = roll(trial, 0, 1) ? random_subscript(trial, &nest) : expr_plus(nest.written, roll(trial, -2, 2));
    nest.guard = expr_binary(roll(trial, OP_LESS, OP_NOT_EQUAL), nest.counters[1], expr_plus(nest.counters[0], -1));
    nest.guard = roll(trial, 0, 2) ? expr_bool(ir, true) : nest.guard;
    Expr *a = expr_variable(variable_new(type_pointer(ir), "a"));
    Stmt *copy =
        stmt_assign(expr_element(type_float(ir, 4), a, nest.written), expr_element(type_float(ir, 4), a, nest.read));
    Expr *first = roll(trial, 0, 2) ? expr_index(ir, roll(trial, -2, 1)) : nest.counters[0];
    Expr *end = roll(trial, 0, 2) ? expr_index(ir, roll(trial, 1, 4)) : expr_plus(nest.counters[0], 2);
    nest.inner = stmt_for(nest.counters[1]->variable, first, end, stmt_if(nest.guard, copy, NULL));
    first = expr_index(ir, roll(trial, -2, 1));
    nest.outer = stmt_for(nest.counters[0]->variable, first, expr_index(ir, roll(trial, 1, 4)), nest.inner);
    return nest;
}

static int64_t value_of(const Trial *trial, const Expr *expr)
{
    int64_t value = 0;
    assert_true(evaluate(expr, trial->values, &value));
    return value;
}

static GPtrArray *enumerate(Trial *trial, const Nest *nest)
{
    GPtrArray *instances = ir_list(trial->ir);
    for (int64_t i = value_of(trial, nest->outer->value); i < value_of(trial, nest->outer->limit); i++) {
        set_value(trial, nest->outer->variable, i);
        for (int64_t j = value_of(trial, nest->inner->value); j < value_of(trial, nest->inner->limit); j++) {
            set_value(trial, nest->inner->variable, j);
            if (value_of(trial, nest->guard))
                g_ptr_array_add(instances, IR_NEW(trial->ir, Instance, {i, j}, value_of(trial, nest->written),
                                                  value_of(trial, nest->read)));
        }
    }
    return instances;
}

static Truth truth_of(const GPtrArray *instances)
{
    Truth truth = {.permutable = true, .first = INT64_MAX, .last = INT64_MIN};
    for (guint later = 0; later < instances->len; later++) {
        const Instance *b = instances->pdata[later];
        truth.first = MIN(truth.first, b->written);
        truth.last = MAX(truth.last, b->written);
        for (guint earlier = 0; earlier < later; earlier++) {
            const Instance *a = instances->pdata[earlier];
            if (a->written != b->written && a->written != b->read && a->read != b->written)
                continue;
            truth.conflicts[a->counters[0] == b->counters[0]] = true;
            truth.permutable &= a->counters[1] <= b->counters[1];
            for (int d = 0; d < 2; d++)
                truth.carries[d] |= a->counters[d] < b->counters[d];
        }
    }
    return truth;
}

/* `danger` must be reported if it is real; and, if the answer is to be exact, only then. */
static void assert_danger(const Trial *trial, const Nest *nest, const char *danger, bool reported, bool real,
                          bool exact)
{
    if (reported != real && (real || exact))
        fail_msg("seed %u: %s was %s in\n%s", trial->seed, danger, real ? "missed" : "made up",
                 describe_stmt(trial->ir, nest->outer));
}

static void check_box(const Trial *trial, const Nest *nest, Model *model, const Truth *truth, bool exact)
{
    const Access *write = NULL;
    FOR_EACH (Access, access, model->accesses)
        write = access->writes ? access : write;
    Interval box;
    model_renew_budget(model);
    bool bounded = write && set_interval(model, model_keep(model, set_projected(isl_set_copy(write->cells), 1, false)),
                                         0, NULL, &box);
    assert_true(bounded || !exact);
    if (!bounded)
        return;
    bool nonempty = value_of(trial, box.nonempty);
    exact = exact && !box.loose;
    assert_danger(trial, nest, "a write", nonempty, truth->first <= truth->last, exact);
    for (int64_t element = -64; nonempty && element < 64; element++)
        assert_danger(trial, nest, "an element of the box",
                      element >= value_of(trial, box.first) && element <= value_of(trial, box.last),
                      element >= truth->first && element <= truth->last, exact);
}

/* Returns whether the model saw a conflict that is not there. */
static bool check_nest(Trial *trial, isl_ctx *isl, bool exact)
{
    const Nest nest = random_nest(trial);
    const Truth truth = truth_of(enumerate(trial, &nest));
    Model *model = model_build(isl, trial->ir, stmt_as_block(trial->ir, nest.outer), NULL, false);
    Loop *band[] = {model_loop(model, nest.outer), model_loop(model, nest.inner)};
    bool carries[2] = {false, false}, cautious = false;
    bool permutable = band_is_permutable(model, band, 2, (Leave){0}, carries);
    assert_danger(trial, &nest, "a backward dependence", !permutable, !truth.permutable, exact);
    for (int d = 0; d < 2; d++) {
        bool conflict = loop_conflict(model, band[d], (Leave){0}).source;
        assert_danger(trial, &nest, "a conflict", conflict, truth.conflicts[d], exact);
        cautious |= conflict && !truth.conflicts[d];
        if (permutable)
            assert_danger(trial, &nest, "a forward dependence", carries[d], truth.carries[d], exact);
    }
    check_box(trial, &nest, model, &truth, exact);
    return cautious;
}

static bool is_exact(Trial *trial)
{
    return !check_nest(trial, model_context(trial->ir), true);
}

static void answers_are_exact(void **state)
{
    (void)state;
    check_property(is_exact, 600, 1);
}

static bool is_cautious(Trial *trial)
{
    isl_ctx *isl = model_context(trial->ir);
    int scale = 1 << roll(trial, 2, 8);
    isl_ctx_set_max_operations(isl, (unsigned long)scale * roll(trial, 8, 15));
    return check_nest(trial, isl, false);
}

static void answers_are_cautious_when_the_budget_runs_out(void **state)
{
    (void)state;
    check_property(is_cautious, 2000, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(answers_are_exact),
                                       cmocka_unit_test(answers_are_cautious_when_the_budget_runs_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
