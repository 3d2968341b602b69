/* Shares random lines of boxes, plays the moves out on sets of indices, and sees that each PE ends with what it needs.
 */
#include "support.h"

#include "runtime/fabric/target/sharing.h"

enum { LONGEST = 12, INDICES = 64, MOST_ROUNDS = LONGEST };

static int random_below(uint32_t *state, int limit)
{
    *state = *state * 1664525U + 1013904223U;
    return (int)((*state >> 8) % (uint32_t)limit);
}

static uint64_t set_of(AeSpan span)
{
    uint64_t set = 0;
    for (ae_index i = span.first; i <= span.last; i++)
        set |= UINT64_C(1) << i;
    return set;
}

/* Blocks with halos, clipped at both ends, and perhaps reversed. Some lines have a box out of order. */
static bool random_boxes(uint32_t *state, int length, AeSpan *boxes)
{
    int block = 1 + random_below(state, 4), before = random_below(state, 9), after = random_below(state, 9);
    bool reversed = random_below(state, 2), regular = random_below(state, 3);
    for (ae_index i = 0; i < length; i++)
        boxes[reversed ? length - 1 - i : i] =
            (AeSpan){ae_max(i * block - before, 0), ae_min((i + 1) * block + after, (ae_index)length * block) - 1};
    if (!regular) {
        AeSpan odd = {random_below(state, INDICES / 2), random_below(state, INDICES)};
        boxes[random_below(state, length)] = odd;
    }
    return regular;
}

static void play_round(const Line *line, int round, uint64_t *held)
{
    uint64_t arriving[LONGEST] = {0};
    for (int i = 0; i < line->length; i++)
        for (int step = -1; step <= 1; step += 2) {
            uint64_t passed = set_of(ae_share_passed(&line->shares[i], step, round));
            assert_int_equal(passed & ~held[i], 0);
            if (passed)
                arriving[i + step] |= passed;
        }
    for (int i = 0; i < line->length; i++) {
        assert_int_equal(held[i] & arriving[i], 0);
        held[i] |= arriving[i];
    }
}

static void every_pe_gets_its_box_and_each_index_is_loaded_once(void **unused)
{
    (void)unused;
    uint32_t state = 1;
    for (int trial = 0; trial < 20000; trial++) {
        AeSpan boxes[LONGEST];
        Share shares[LONGEST];
        uint64_t needed[LONGEST], held[LONGEST], loaded = 0;
        Line line = {boxes, 1, 1, shares, 1, 1 + random_below(&state, LONGEST)};
        bool regular = random_boxes(&state, line.length, boxes);
        for (int i = 0; i < line.length; i++)
            needed[i] = set_of(boxes[i]);

        int rounds = ae_share_line(&line, MOST_ROUNDS);
        for (int i = 0; i < line.length; i++) {
            held[i] = set_of(boxes[i]);
            assert_false(regular && (loaded & held[i]));
            loaded |= held[i];
            if (shares[i].mode == MODE_MULTICAST)
                held[i] = held[0];
        }
        for (int round = 0; round < rounds; round++)
            play_round(&line, round, held);
        assert_memory_equal(held, needed, (size_t)line.length * sizeof *held);
    }
}

static void too_many_rounds_leave_the_boxes_whole(void **unused)
{
    (void)unused;
    AeSpan boxes[] = {{0, 6}, {1, 7}, {2, 8}, {3, 9}, {4, 10}}, before[COUNT(boxes)];
    Share shares[COUNT(boxes)];
    memcpy(before, boxes, sizeof boxes);
    assert_int_equal(ae_share_line(&(Line){boxes, 1, 1, shares, 1, COUNT(boxes)}, 2), 0);
    assert_memory_equal(boxes, before, sizeof boxes);
    assert_int_equal(ae_share_line(&(Line){boxes, 1, 1, shares, 1, COUNT(boxes)}, 3), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pe_gets_its_box_and_each_index_is_loaded_once),
        cmocka_unit_test(too_many_rounds_leave_the_boxes_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
