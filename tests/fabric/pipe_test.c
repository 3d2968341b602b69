/* A route that shares no link runs by a formula. It must give what the simulation of each buffer gives. */
#include "support.h"

enum { IN, OUT };
static const AeSocket sockets[] = {{"in", AE_RECEIVES}, {"out", AE_SENDS}};

enum { PROGRAMS = 4, LONGEST_BLOCK = 60, WORDS = 1000, SEEDS = 200 };

typedef struct {
    uint64_t random, history; /* of all values and cycles so far */
} Diary;

static int random_below(Diary *diary, int end)
{
    diary->random = diary->random * 6364136223846793005U + 1442695040888963407U;
    return (int)(diary->random >> 33) % end;
}

static void note(Diary *diary, uint64_t value)
{
    diary->history = (diary->history ^ value) * 1099511628211U;
}

typedef struct {
    int left; /* words */
    AeTransfer *beside;
    uint32_t block[LONGEST_BLOCK], beside_block[LONGEST_BLOCK];
} Flow;

static void await(AePe *pe, Diary *diary, Flow *flow)
{
    ae_wait(pe, flow->beside);
    flow->beside = NULL;
    note(diary, flow->beside_block[0]);
}

/* Moves some words: one, a block, a block in two parts that split a wavelet, or a block beside the work. */
static void move_some(AePe *pe, Diary *diary, Flow *flow, bool sends)
{
    int way = random_below(diary, 8), words = way < 5 ? 1 : 1 + random_below(diary, LONGEST_BLOCK);
    words = words < flow->left ? words : flow->left;
    flow->left -= words;
    if (way == 7)
        await(pe, diary, flow);
    uint32_t *block = way == 7 ? flow->beside_block : flow->block;
    size_t bytes = (size_t)words * sizeof *block, split = way == 6 && !sends ? 2 : 0;
    block[0] = (uint32_t)pe->cycle;
    if (way == 7) {
        flow->beside = (sends ? ae_start_send : ae_start_receive)(pe, sends, AE_U32, ae_run(block, bytes));
    } else if (way >= 5) {
        (sends ? ae_send_block : ae_receive_block)(pe, sends, AE_U32, ae_run(block, split));
        (sends ? ae_send_block : ae_receive_block)(pe, sends, AE_U32, ae_run((char *)block + split, bytes - split));
    } else if (sends) {
        ae_send(pe, OUT, AE_U32, block);
    } else {
        ae_receive(pe, IN, AE_U32, block);
    }
    note(diary, flow->block[0]);
}

static void act_at_random(AePe *pe)
{
    Diary *diary = ae_symbol(pe, "diary");
    Flow flows[2] = {{.left = pe->x ? WORDS : 0}, {.left = pe->x < 3 * (PROGRAMS - 1) ? WORDS : 0}};
    while (flows[IN].left || flows[OUT].left) {
        bool sends = !flows[IN].left || (flows[OUT].left && random_below(diary, 2));
        move_some(pe, diary, &flows[sends], sends);
        ae_charge(pe, random_below(diary, 20) ? random_below(diary, 3) : random_below(diary, 200));
        note(diary, pe->cycle);
    }
    await(pe, diary, &flows[IN]);
    await(pe, diary, &flows[OUT]);
    note(diary, pe->cycle);
}

static void route(AeFabric *fabric, int from, int to, int color)
{
    ae_fabric_route(fabric, at(from, 0), color, "[C>R]");
    ae_fabric_route(fabric, (AeRectangle){from + 1, 0, to - from - 1, 1}, color, "[L>R]");
    ae_fabric_route(fabric, at(to, 0), color, "[L>C]");
}

/* A chain of programs. A second color on the same links, which carries nothing, makes the simulator go buffer by
 * buffer. */
static AeFabricTotals run_chain(int seed, bool shares_links, Diary *diaries)
{
    static const AeProgram actor = PROGRAM(act_at_random, sockets);
    static const int places[PROGRAMS] = {0, 1, 5, 3 * (PROGRAMS - 1)};
    AeFabric *fabric = ae_fabric_new(&(AeMachine){10, 1, 2 + seed % 4, 1 + seed % 5, 2 + seed % 13});
    int colors[PROGRAMS + 1];
    for (int i = 0; i <= PROGRAMS; i++)
        colors[i] = ae_fabric_color(fabric, "stream");
    for (int i = 0; i < PROGRAMS; i++) {
        ae_fabric_place(fabric, at(places[i], 0), &actor, NULL);
        ae_fabric_bind(fabric, at(places[i], 0), "in", colors[i]);
        ae_fabric_bind(fabric, at(places[i], 0), "out", colors[i + 1]);
        ae_fabric_symbol(fabric, at(places[i], 0), "diary", sizeof(Diary));
        ae_fabric_load(fabric, at(places[i], 0), "diary", &(Diary){.random = (uint64_t)seed * PROGRAMS + i});
        if (i)
            route(fabric, places[i - 1], places[i], colors[i]);
    }
    if (shares_links)
        route(fabric, 0, places[PROGRAMS - 1], ae_fabric_color(fabric, "unused"));
    assert_runs(fabric);
    for (int i = 0; i < PROGRAMS; i++)
        ae_fabric_read(fabric, at(places[i], 0), "diary", &diaries[i]);
    AeFabricTotals totals = ae_fabric_totals(fabric);
    ae_fabric_free(fabric);
    return totals;
}

static void every_value_moves_in_the_same_cycle(void **state)
{
    (void)state;
    for (int seed = 0; seed < SEEDS; seed++) {
        Diary by_formula[PROGRAMS], by_buffer[PROGRAMS];
        AeFabricTotals found = run_chain(seed, false, by_formula), expected = run_chain(seed, true, by_buffer);
        assert_memory_equal(by_formula, by_buffer, sizeof by_buffer);
        assert_int_equal(found.cycles, expected.cycles);
        assert_int_equal(found.stall_cycles, expected.stall_cycles);
        assert_int_equal(found.wavelets, expected.wavelets);
        assert_int_equal(found.hops, 9 * WORDS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_value_moves_in_the_same_cycle)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
