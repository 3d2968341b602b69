/* Sets of addresses, against bit masks. */
#include "runtime/opencl/runs.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

enum { ADDRESSES = 64, TRIALS = 5000 };

static uint64_t mask_of_run(Hull run)
{
    uint64_t mask = 0;
    for (ae_index address = run.begin; address < run.end; address++)
        mask |= 1ULL << address;
    return mask;
}

/* Also checks that it is a set. */
static uint64_t mask_of(const Runs *runs)
{
    uint64_t mask = 0;
    FOR_EACH_RUN (run, runs) {
        assert_true(run->begin < run->end && (run == runs->items || run[-1].end < run->begin));
        mask |= mask_of_run(*run);
    }
    assert_int_equal(ae_runs_bytes(runs), __builtin_popcountll(mask));
    return mask;
}

static ae_index below(unsigned *state, int limit)
{
    *state = *state * 1664525 + 1013904223;
    return (*state >> 16) % limit;
}

static Hull random_run(unsigned *state)
{
    ae_index begin = below(state, ADDRESSES);
    return (Hull){begin, ae_min(begin + 1 + below(state, 12), ADDRESSES)};
}

static Runs random_runs(unsigned *state)
{
    Runs runs = {0};
    uint64_t expected = 0;
    for (ae_index count = below(state, 9); count > 0; count--) {
        Hull run = random_run(state);
        ae_runs_append(&runs, run, 0);
        expected |= mask_of_run(run);
    }
    ae_runs_sort(&runs);
    assert_int_equal(mask_of(&runs), expected);
    return runs;
}

static void operations_agree_with_masks(void **unused)
{
    (void)unused;
    unsigned state = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        Runs a = random_runs(&state), b = random_runs(&state), common = ae_runs_common(&a, &b);
        uint64_t first = mask_of(&a), second = mask_of(&b);
        Hull run = random_run(&state);
        assert_int_equal(ae_runs_meet(&a, run), (first & mask_of_run(run)) != 0);
        assert_int_equal(mask_of(&common), first & second);
        ae_runs_remove(&a, &b);
        assert_int_equal(mask_of(&a), first & ~second);
        ae_runs_add(&a, &b);
        assert_int_equal(mask_of(&a), first | second);
        ae_runs_clear(&a);
        ae_runs_clear(&b);
        ae_runs_clear(&common);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(operations_agree_with_masks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
