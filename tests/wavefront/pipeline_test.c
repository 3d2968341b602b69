/* The tiles of a vector wavefront on the CPU. */
#include "runtime/cpu/pipeline.h"
#include "tests/runtime/support.h"

static const AeTileShape shape = {.multiple = {128}, .largest = {0, 6000}};

static AeBand wavefront(ae_index rows, ae_index columns)
{
    return (AeBand){2, 16, {{.end = rows, .carries = true}, {.end = columns, .position = 1, .carries = true}}};
}

static AeTiling choose(const AeBand *band, int threads)
{
    AeLaunch launch = begin_launch();
    AeTiling tiling;
    assert_true(ae_is_vector_wavefront(&launch, band, &shape));
    ae_pipeline_choose(&tiling, &launch, band, &shape, threads, ae_band_iterations(band) / 2);
    return tiling;
}

static void keeps_every_thread_busy_with_whole_strips(void **state)
{
    (void)state;
    AeBand band = wavefront(20000, 20000);
    for (int threads = 2; threads <= 16; threads *= 2) {
        AeTiling tiling = choose(&band, threads);
        assert_true(tiling.count[0] >= 2LL * threads && tiling.count[1] >= threads);
        assert_true(tiling.size[0] % shape.multiple[0] == 0 && tiling.size[1] <= shape.largest[1]);
    }
}

static void makes_no_pipeline_that_would_lose(void **state)
{
    (void)state;
    AeBand small = wavefront(400, 400), low = wavefront(100, 1000000), empty = wavefront(0, 5);
    assert_int_equal(choose(&small, 2).total, 1);
    assert_int_equal(choose(&low, 2).count[0], 1);
    assert_int_equal(choose(&empty, 2).total, 0);
}

static void leaves_requested_tiles_alone(void **state)
{
    (void)state;
    AeLaunch launch = begin_launch();
    AeBand band = wavefront(1000, 1000);
    band.axes[1].requested = 10;
    assert_false(ae_is_vector_wavefront(&launch, &band, &shape));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_every_thread_busy_with_whole_strips),
        cmocka_unit_test(makes_no_pipeline_that_would_lose),
        cmocka_unit_test(leaves_requested_tiles_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
