/* Tiles on threads, with tile functions written by hand. */
#include "runtime/core/clock.h"
#include "runtime/cpu/contention.h"
#include "tests/runtime/support.h"

#include <aecute/cpu.h>

#include <fenv.h>
#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIDE = 12, CELLS = SIDE * SIDE * SIDE, BINS = 16 };

typedef struct {
    const AeBand *band;
    unsigned *cells;
    float *bins;
} Inputs;

typedef struct {
    unsigned sum;
    float rounded;
} Totals;

static void clear(const void *inputs, void *totals)
{
    (void)inputs;
    *(Totals *)totals = (Totals){0, 0};
}

static void merge(const void *inputs, void *totals, const void *partials)
{
    (void)inputs;
    ((Totals *)totals)->sum += ((const Totals *)partials)->sum;
    ((Totals *)totals)->rounded += ((const Totals *)partials)->rounded;
}

static Totals run(AeTileFunction *function, const Inputs *inputs, const AeArray *summed, int threads)
{
    static const int base_offsets[] = {offsetof(Inputs, bins)};
    AeCpuCode code[AE_CPU_LEVELS] = {{.tile = function}};
    AeCpuStage stage = {
        code, sizeof(Inputs), sizeof(Totals), clear, merge, summed != NULL, summed ? base_offsets : NULL};
    AeLaunch launch = begin_launch();
    Totals totals = {7, 0};
    omp_set_num_threads(threads);
    ae_cpu_run(&launch, &stage, inputs->band, summed, inputs, &totals);
    return totals;
}

/* Each cell mixes in its neighbours on the axes that carry, and shows it if it is run twice. */
static void recurrence(const void *data, const AeTile *tile, void *totals)
{
    static const int strides[] = {SIDE * SIDE, SIDE, 1};
    const Inputs *inputs = data;
    const AeBand *band = inputs->band;
    ae_index first[3] = {0}, end[3] = {1, 1, 1}, at[3];
    for (int axis = 0; axis < band->rank; axis++) {
        first[axis] = tile->first[axis] - band->axes[axis].first;
        end[axis] = tile->end[axis] - band->axes[axis].first;
    }
    Totals partials = {0, 0};
    for (at[0] = first[0]; at[0] < end[0]; at[0]++)
        for (at[1] = first[1]; at[1] < end[1]; at[1]++)
            for (at[2] = first[2]; at[2] < end[2]; at[2]++) {
                unsigned *cell = &inputs->cells[at[0] * strides[0] + at[1] * strides[1] + at[2]];
                *cell += (unsigned)(cell - inputs->cells) + 1;
                for (int axis = 0; axis < 3; axis++)
                    if (band->axes[axis].carries && at[axis])
                        *cell = *cell * 31 + cell[-strides[axis]];
                partials.sum += *cell;
                partials.rounded += (float)*cell;
            }
    merge(data, totals, &partials);
}

static void check_random_bands(int trials)
{
    for (int trial = 0; trial < trials; trial++) {
        AeBand band = random_band(SIDE);
        unsigned expected[CELLS] = {0}, found[CELLS] = {0};
        AeTile whole;
        for (int axis = 0; axis < band.rank; axis++) {
            whole.first[axis] = band.axes[axis].first;
            whole.end[axis] = band.axes[axis].end;
        }
        Totals serial = {7, 0};
        recurrence(&(Inputs){&band, expected, NULL}, &whole, &serial);

        int threads = random_between(1, 6);
        Totals totals = run(recurrence, &(Inputs){&band, found, NULL}, NULL, threads);
        assert_memory_equal(found, expected, sizeof found);
        assert_int_equal(totals.sum, serial.sum);
        memset(found, 0, sizeof found);
        assert_true(run(recurrence, &(Inputs){&band, found, NULL}, NULL, threads).rounded == totals.rounded);
    }
}

static void keeps_precedence_and_merges_alike_on_every_run(void **state)
{
    (void)state;
    check_random_bands(300);
}

static void needs_no_more_threads_than_it_gets(void **state)
{
    (void)state;
    omp_set_dynamic(true);
    check_random_bands(100);
    omp_set_dynamic(false);
}

static void histogram(const void *data, const AeTile *tile, void *totals)
{
    const Inputs *inputs = data;
    for (ae_index i = tile->first[0]; i < tile->end[0]; i++)
        inputs->bins[i % (BINS / 2) * 2 - 2] += 1;
    ((Totals *)totals)->sum += omp_get_thread_num() != 0;
}

static void adds_private_copies_where_they_changed(void **state)
{
    (void)state;
    float bins[BINS];
    for (int i = 0; i < BINS; i++)
        bins[i] = i % 2 ? -0.0F : 5;
    /* The box is only a bound, which reaches past both ends of the memory. */
    AeDimension box = {-50, 50, sizeof(float)};
    AeArray array = {"bins", bins + 2, 0, AE_REAL, sizeof(float), 1, AE_ARRAY_WRITTEN | AE_ARRAY_SUMMED, 0, &box, NULL};
    AeBand band = {1, 1e4, {{.end = 800}}};
    assert_true(run(histogram, &(Inputs){&band, NULL, bins + 2}, &array, 3).sum > 7);
    for (int i = 0; i < BINS; i++)
        assert_true(i % 2 ? bins[i] == 0 && signbit(bins[i]) : bins[i] == 105);

    box.last = 1LL << 40;
    assert_int_equal(run(histogram, &(Inputs){&band, NULL, bins + 2}, &array, 3).sum, 7);
    assert_true(bins[0] == 205);
}

static atomic_int arrivals;

/* Holds each of two tiles until the other has started, so that they run on different threads. */
static void divide(const void *data, const AeTile *tile, void *totals)
{
    (void)totals;
    arrivals++;
    while (arrivals % 2)
        continue;
    volatile float three = 3;
    ((const Inputs *)data)->bins[tile->first[0]] = 1 / three;
}

static void workers_round_as_the_caller_does(void **state)
{
    (void)state;
    float nearest[2], down[2];
    AeBand band = {1, 1e6, {{.end = 2}}};
    if (omp_get_thread_limit() < 2)
        skip();
    run(divide, &(Inputs){&band, NULL, nearest}, NULL, 2);
    fesetround(FE_DOWNWARD);
    run(divide, &(Inputs){&band, NULL, down}, NULL, 2);
    fesetround(FE_TONEAREST);
    assert_true(nearest[0] == nearest[1] && down[0] == down[1] && down[0] < nearest[0]);
}

static void count_threads(const void *data, const AeTile *tile, void *totals)
{
    (void)data, (void)tile;
    ((Totals *)totals)->sum += omp_get_level() ? 100 : 1;
}

static void a_forked_child_does_not_wait_for_lost_threads(void **state)
{
    (void)state;
    AeBand band = {1, 1e6, {{.end = 2}}};
    Inputs inputs = {&band, NULL, NULL};
    assert_int_equal(run(count_threads, &inputs, NULL, 2).sum, 207);
    pid_t child = fork();
    if (!child) {
        alarm(60);
        _exit((int)run(count_threads, &inputs, NULL, 2).sum);
    }
    int status = 0;
    waitpid(child, &status, 0);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 8);
}

static void rests_after_a_launch_that_threads_slowed(void **state)
{
    (void)state;
    double start = ae_seconds();
    ae_contention_observe(10, 1);
    assert_true(ae_is_contended() || ae_seconds() - start > 0.01);
    while (ae_is_contended())
        usleep(1000);
    ae_contention_observe(10, 19);
    assert_false(ae_is_contended());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_precedence_and_merges_alike_on_every_run),
        cmocka_unit_test(needs_no_more_threads_than_it_gets),
        cmocka_unit_test(adds_private_copies_where_they_changed),
        cmocka_unit_test(workers_round_as_the_caller_does),
        cmocka_unit_test(a_forked_child_does_not_wait_for_lost_threads),
        cmocka_unit_test(rests_after_a_launch_that_threads_slowed),
    };
    setenv("AECUTE_THREADS", "all", true);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
