/* The choice of tiles, and AECUTE_TILE's syntax. */
#include "runtime/core/record.h"
#include "tests/runtime/support.h"

static const AeTileShape any_shape;

static AeTiling choose(const AeBand *band, const AeTileShape *shape, int workers, ae_index affordable)
{
    AeLaunch launch = begin_launch();
    AeTiling tiling;
    ae_tiling_choose(&tiling, &launch, band, shape, workers, affordable);
    return tiling;
}

static void tiles_partition_the_band(void **state)
{
    (void)state;
    for (int trial = 0; trial < 5000; trial++) {
        AeBand band = random_band(200);
        AeTileShape shape = {{random_between(0, 8), random_between(0, 8)}, {0, random_between(0, 50)}};
        AeTiling tiling = choose(&band, &shape, random_between(1, 9), random_between(2, 5000));
        ae_index total = 1;
        for (int axis = 0; axis < band.rank; axis++) {
            ae_index place[AE_MAX_AXES] = {0}, reached = band.axes[axis].first;
            for (; place[axis] < tiling.count[axis]; place[axis]++) {
                AeTile tile;
                ae_tiling_tile(&tiling, place, &tile);
                assert_int_equal(tile.first[axis], reached);
                assert_true(tile.end[axis] > reached);
                reached = tile.end[axis];
            }
            assert_int_equal(reached, band.axes[axis].end);
            if (band.axes[axis].requested > 0)
                assert_int_equal(tiling.size[axis], ae_min(band.axes[axis].requested, reached - band.axes[axis].first));
            total *= tiling.count[axis];
        }
        assert_int_equal(tiling.total, total);
    }
}

static void empty_bands_have_no_tile_and_rank_zero_has_one(void **state)
{
    (void)state;
    assert_int_equal(choose(&(AeBand){2, 1, {{.end = 9}, {.first = 5, .end = 3}}}, &any_shape, 4, 100).total, 0);
    assert_int_equal(choose(&(AeBand){.rank = 0}, &any_shape, 4, 100).total, 1);
}

static void keeps_rows_whole_and_multiples(void **state)
{
    (void)state;
    AeBand image = {2, 10, {{.end = 4090}, {.end = 4090}}};
    AeTileShape shape = {.multiple = {4, 64}};
    assert_int_equal(choose(&image, &shape, 1, 1).total, 1);
    AeTiling tiling = choose(&image, &shape, 2, 10000);
    assert_int_equal(tiling.count[1], 1);
    assert_int_equal(tiling.size[0] % 4, 0);
    assert_in_range(tiling.count[0], 8, 64);
}

static void cuts_axes_that_carry_only_for_a_pipeline(void **state)
{
    (void)state;
    AeBand columns = {2, 10, {{.end = 1000, .carries = true}, {.end = 1000}}};
    AeTiling tiling = choose(&columns, &any_shape, 2, 10000);
    assert_true(tiling.count[0] == 1 && tiling.count[1] >= 2);
    AeBand wavefront = {2, 10, {{.end = 1000, .carries = true}, {.end = 1000, .carries = true}}};
    tiling = choose(&wavefront, &any_shape, 2, 10000);
    assert_true(tiling.count[0] >= 16 && tiling.count[1] >= 4);
    assert_int_equal(choose(&wavefront, &any_shape, 2, 20).total, 1);
}

static void counts_the_tiles_of_a_vast_band(void **state)
{
    (void)state;
    AeAxis vast = {.end = 1LL << 40, .requested = 1};
    assert_true(choose(&(AeBand){3, 1, {vast, vast, vast}}, &any_shape, 2, 100).total > 0);
}

static void parses_tile_settings(void **state)
{
    (void)state;
    ae_index extents[MAX_TILE_EXTENTS] = {-1, -1, -1};
    assert_true(ae_parse_tiles("blurred:1,blur:32x0, b:7X7X7", "blur", extents));
    assert_true(extents[0] == 32 && extents[1] == 0 && extents[2] == -1);
    static const char *const malformed[] = {"32x8", "a:",   ":4",    "a:4x",
                                            "a:-4", "a:4,", "a:4y4", "a:99999999999999999999"};
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++)
        assert_false(ae_parse_tiles(malformed[i], "a", extents));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_partition_the_band),
        cmocka_unit_test(empty_bands_have_no_tile_and_rank_zero_has_one),
        cmocka_unit_test(keeps_rows_whole_and_multiples),
        cmocka_unit_test(cuts_axes_that_carry_only_for_a_pipeline),
        cmocka_unit_test(counts_the_tiles_of_a_vast_band),
        cmocka_unit_test(parses_tile_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
