/* The overlap guard, against marking every byte. */
#include "tests/runtime/support.h"

#include <limits.h>

enum { MEMORY_BYTES = 4096, READ = AE_ARRAY_READ | AE_ARRAY_EXACT, WRITTEN = AE_ARRAY_WRITTEN | AE_ARRAY_EXACT };

static char memory[MEMORY_BYTES];

static AeArray array_at(void *base, int flags, int rank, const AeDimension *dimensions)
{
    return (AeArray){"a", base, 0, AE_REAL, 4, rank, flags, 0, dimensions, NULL};
}

static bool disjoint(AeArray first, AeArray second)
{
    AeLaunch launch = begin_launch();
    return ae_arrays_disjoint(&launch, (AeArray[]){first, second}, 2);
}

/* Counts how often each byte of `memory` is in the box. */
static void mark(const AeArray *array, int dimension, ae_index at, int *uses)
{
    if (dimension == array->rank) {
        for (int i = 0; i < array->bytes; i++)
            uses[at + array->offset + i]++;
        return;
    }
    const AeDimension *range = &array->dimensions[dimension];
    for (ae_index i = range->first; i <= range->last; i++) {
        bool is_row = array->table && dimension == 0;
        mark(array, dimension + 1, is_row ? ((char **)array->table->base)[i] - memory : at + i * range->stride, uses);
    }
}

static bool really_disjoint(const AeArray *first, const AeArray *second)
{
    int uses[2][MEMORY_BYTES] = {{0}};
    mark(first, 0, first->table ? 0 : (char *)first->base - memory, uses[0]);
    mark(second, 0, second->table ? 0 : (char *)second->base - memory, uses[1]);
    for (int i = 0; i < MEMORY_BYTES; i++)
        if (uses[0][i] > 1 || (uses[0][i] && uses[1][i]))
            return false;
    return true;
}

static AeArray random_array(AeDimension dimensions[3], int flags, bool nested)
{
    AeArray array =
        array_at(memory + MEMORY_BYTES / 2 + random_between(-40, 40), flags, random_between(0, 3), dimensions);
    array.bytes = 1 << random_between(0, 2);
    array.offset = random_between(0, 8);
    ae_index length = array.bytes;
    int rotation = random_between(0, 2);
    for (int i = 0; i < array.rank; i++) {
        ae_index first = random_between(-2, 1), last = first + (random_between(0, 40) ? random_between(0, 2) : -1);
        ae_index stride = nested ? length + random_between(0, 9) : random_between(0, 30);
        dimensions[(i + rotation) % array.rank] = (AeDimension){first, last, random_between(0, 3) ? stride : -stride};
        length += stride * ae_max(last - first, 0);
    }
    return array;
}

static void is_exact_for_nested_boxes(void **state)
{
    (void)state;
    int passed = 0, trials = 20000;
    for (int trial = 0; trial < trials; trial++) {
        AeDimension dimensions[2][3];
        AeArray written = random_array(dimensions[0], WRITTEN, true), read = random_array(dimensions[1], READ, false);
        bool expected = really_disjoint(&written, &read);
        assert_int_equal(disjoint(written, read), expected);
        assert_int_equal(disjoint(read, written), expected);
        passed += expected;
    }
    assert_in_range(passed, trials / 10, trials * 9 / 10);
}

static void is_safe_for_any_strides(void **state)
{
    (void)state;
    for (int trial = 0; trial < 10000; trial++) {
        AeDimension dimensions[2][3];
        AeArray written = random_array(dimensions[0], WRITTEN, false), read = random_array(dimensions[1], READ, false);
        if (disjoint(written, read))
            assert_true(really_disjoint(&written, &read));
    }
}

static void is_exact_for_rows(void **state)
{
    (void)state;
    int passed = 0, trials = 5000;
    for (int trial = 0; trial < trials; trial++) {
        char *rows[2][4];
        AeDimension boxes[2][2];
        AeArray tables[2], arrays[2];
        for (int i = 0; i < 2; i++) {
            for (int row = 0; row < 4; row++)
                rows[i][row] = memory + random_between(0, 250);
            boxes[i][0] = (AeDimension){random_between(0, 1), random_between(1, 3), 0};
            boxes[i][1] = (AeDimension){0, random_between(0, 3), random_between(4, 12)};
            static const AeDimension whole_table = {0, 3, sizeof(char *)};
            tables[i] = array_at(rows[i], READ, 1, &whole_table);
            arrays[i] = array_at(NULL, i ? READ : WRITTEN, 2, boxes[i]);
            arrays[i].table = &tables[i];
        }
        bool expected = really_disjoint(&arrays[0], &arrays[1]);
        assert_int_equal(disjoint(arrays[0], arrays[1]), expected);
        passed += expected;
    }
    assert_in_range(passed, trials / 10, trials * 9 / 10);
}

static void sorts_many_rows(void **state)
{
    (void)state;
    enum { ROWS = 499 };
    char *rows[ROWS];
    for (ae_index i = 0; i < ROWS; i++)
        rows[i] = memory + i * 37 % ROWS * 8;
    AeDimension whole_table = {0, ROWS - 1, sizeof(char *)}, box[] = {{0, ROWS - 1, 0}, {0, 1, 4}};
    AeArray table = array_at(rows, READ, 1, &whole_table), array = array_at(NULL, WRITTEN, 2, box);
    array.table = &table;
    assert_true(disjoint(table, array));
    rows[400] = rows[3] + 4;
    assert_false(disjoint(table, array));
}

static void is_exact_for_rows_in_order(void **state)
{
    (void)state;
    enum { ROWS = 20, PITCH = 8 };
    int passed = 0, trials = 2000;
    for (int trial = 0; trial < trials; trial++) {
        char *rows[2][ROWS];
        AeDimension whole_table = {0, ROWS - 1, sizeof(char *)}, box[] = {{0, ROWS - 1, 0}, {0, 1, 4}};
        AeArray tables[2], arrays[2];
        for (int i = 0; i < 2; i++) {
            int start = i ? ROWS * PITCH + random_between(-2, 4) : 0;
            for (ae_index row = 0; row < ROWS; row++)
                rows[i][row] = memory + start + row * PITCH;
            rows[i][random_between(1, ROWS - 1)] -= random_between(0, 3) ? 0 : random_between(1, PITCH);
            tables[i] = array_at(rows[i], READ, 1, &whole_table);
            arrays[i] = array_at(NULL, i == trial % 2 ? WRITTEN : READ, 2, box);
            arrays[i].table = &tables[i];
        }
        bool expected = really_disjoint(&arrays[trial % 2], &arrays[1 - trial % 2]);
        assert_int_equal(disjoint(arrays[0], arrays[1]), expected);
        passed += expected;
    }
    assert_in_range(passed, trials / 4, trials * 9 / 10);
}

/* One thing changes from each test to the next, and an overlap is mended at once, so most verdicts are known ones. */
static void notices_changes_to_known_rows(void **state)
{
    (void)state;
    enum { ROWS = 20, PITCH = 12 };
    char *rows[ROWS];
    for (ae_index i = 0; i < ROWS; i++)
        rows[i] = memory + i * 7 % ROWS * PITCH;
    AeDimension whole_table = {0, ROWS - 1, sizeof(char *)}, box[] = {{0, ROWS - 1, 0}, {0, 1, 4}}, one = {0, 0, 4};
    AeArray table = array_at(rows, READ, 1, &whole_table), array = array_at(NULL, WRITTEN, 2, box);
    array.table = &table;
    int passed = 0, trials = 600;
    for (int trial = 0; trial < trials; trial++) {
        int row = random_between(0, ROWS - 1), change = trial % 4;
        char *own = rows[row];
        rows[row] += change == 1 ? random_between(0, 6) : 0;
        box[1].last = change == 2 ? random_between(0, 3) : 1;
        AeArray other = array_at(memory + (change == 3 ? random_between(4, 12) : 8), READ, 1, &one);
        bool expected = really_disjoint(&array, &other);
        assert_int_equal(disjoint(array, other), expected);
        passed += expected;
        rows[row] = own;
    }
    assert_in_range(passed, trials / 4, trials * 9 / 10);
}

static void passes_sub_images_of_any_size(void **state)
{
    (void)state;
    const ae_index pitch = 4000000, rows = 3000000;
    AeDimension left[] = {{0, rows, pitch}, {0, 499999, 4}}, right[] = {{0, rows, pitch}, {500000, 999999, 4}};
    assert_true(disjoint(array_at(memory, WRITTEN, 2, left), array_at(memory, READ, 2, right)));
    right[1].first--;
    assert_false(disjoint(array_at(memory, WRITTEN, 2, left), array_at(memory, READ, 2, right)));
}

static void passes_interleaved_members(void **state)
{
    (void)state;
    AeDimension all = {0, 1LL << 40, 12}, every_other = {0, 1LL << 39, 24};
    assert_true(disjoint(array_at(memory, WRITTEN, 1, &all), array_at(memory + 4, WRITTEN, 1, &every_other)));
    assert_false(disjoint(array_at(memory, WRITTEN, 1, &all), array_at(memory + 14, WRITTEN, 1, &every_other)));
}

static void lets_reads_families_and_absent_arrays_be(void **state)
{
    (void)state;
    AeDimension box = {0, 9, 4};
    AeArray read = array_at(memory, READ, 1, &box), written = array_at(memory, WRITTEN, 1, &box);
    assert_true(disjoint(read, read));
    assert_false(disjoint(read, written));
    read.family = written.family = 3;
    assert_true(disjoint(read, written));
    assert_true(disjoint(array_at(NULL, WRITTEN, 1, &box), array_at(NULL, READ, 1, &box)));
}

static void refuses_what_it_cannot_measure(void **state)
{
    (void)state;
    AeDimension box = {0, 9, 4}, vast = {LLONG_MIN, LLONG_MAX, 4}, rows[] = {{0, 1LL << 30, 0}, {0, 9, 4}};
    assert_false(disjoint(array_at(memory, WRITTEN, 1, &box), array_at(memory + 64, READ, 1, &vast)));
    assert_true(disjoint(array_at(memory, READ, 1, &box), array_at(memory + 64, READ, 1, &vast)));
    AeArray table = array_at(memory, AE_ARRAY_READ, 1, &box), array = array_at(NULL, WRITTEN, 2, rows);
    array.table = &table;
    assert_false(disjoint(table, array));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(is_exact_for_nested_boxes),
        cmocka_unit_test(is_safe_for_any_strides),
        cmocka_unit_test(is_exact_for_rows),
        cmocka_unit_test(sorts_many_rows),
        cmocka_unit_test(is_exact_for_rows_in_order),
        cmocka_unit_test(notices_changes_to_known_rows),
        cmocka_unit_test(passes_sub_images_of_any_size),
        cmocka_unit_test(passes_interleaved_members),
        cmocka_unit_test(lets_reads_families_and_absent_arrays_be),
        cmocka_unit_test(refuses_what_it_cannot_measure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
