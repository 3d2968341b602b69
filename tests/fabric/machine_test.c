/* The rules of the modelled machine, one at a time. */
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)
#include "support.h"

#include <stdlib.h>

static const AeSocket out[] = {{"s", AE_SENDS}}, in[] = {{"s", AE_RECEIVES}}, both[] = {{"s", AE_RECEIVES_AND_SENDS}};

enum { WORDS = 1000 };

static AeBlock all_words(AePe *pe)
{
    return ae_run(ae_symbol(pe, "words"), WORDS * sizeof(int32_t));
}

static void send_words(AePe *pe)
{
    ae_send_block(pe, 0, AE_I32, all_words(pe));
}

static void receive_words(AePe *pe)
{
    ae_receive_block(pe, 0, AE_I32, all_words(pe));
    *(uint64_t *)ae_symbol(pe, "cycle") = pe->cycle;
}

static const AeProgram sender = PROGRAM(send_words, out), receiver = PROGRAM(receive_words, in);

/* Along row 0. */
static void add_stream(AeFabric *fabric, int from, int to, const AeProgram *source, const AeProgram *sink)
{
    int color = ae_fabric_color(fabric, "stream");
    ae_fabric_route(fabric, at(from, 0), color, "[C>R]");
    ae_fabric_route(fabric, (AeRectangle){from + 1, 0, to - from - 1, 1}, color, "[L>R]");
    ae_fabric_route(fabric, at(to, 0), color, "[L>C]");
    for (int end = 0; end < 2; end++) {
        AeRectangle where = at(end ? to : from, 0);
        ae_fabric_place(fabric, where, end ? sink : source, NULL);
        ae_fabric_bind(fabric, where, "s", color);
        ae_fabric_symbol(fabric, where, "words", WORDS * sizeof(int32_t));
        ae_fabric_symbol(fabric, where, "cycle", sizeof(uint64_t));
    }
}

static uint64_t cycle_of(AeFabric *fabric, int x)
{
    uint64_t cycle = 0;
    ae_fabric_read(fabric, at(x, 0), "cycle", &cycle);
    return cycle;
}

static void assert_carries_words(AeFabric *fabric, int from, int to)
{
    int32_t sent[WORDS], received[WORDS];
    for (int i = 0; i < WORDS; i++)
        sent[i] = i * i - 7;
    ae_fabric_load(fabric, at(from, 0), "words", sent);
    assert_runs(fabric);
    ae_fabric_read(fabric, at(to, 0), "words", received);
    assert_memory_equal(sent, received, sizeof sent);
}

static void a_stream_takes_its_latency_and_a_cycle_a_wavelet(void **state)
{
    (void)state;
    AeFabric *fabric = fabric_of(10, 1);
    add_stream(fabric, 0, 9, &sender, &receiver);
    assert_carries_words(fabric, 0, 9);
    AeFabricTotals totals = ae_fabric_totals(fabric);
    assert_int_equal(totals.cycles, 20 + 2 + 9 + 2 + WORDS);
    assert_int_equal(totals.hops, 9 * WORDS);
    assert_int_equal(totals.bytes_in, 4 * WORDS);
    assert_int_equal(totals.bytes_out, 4 * WORDS);
    assert_int_equal(totals.host_cycles, 2 * (170000 + 241)); /* 1000 / (16 * 0.26), rounded up */
    assert_runs(fabric);
    assert_int_equal(ae_fabric_totals(fabric).cycles, 2 * totals.cycles);
    ae_fabric_free(fabric);
}

static void a_stream_arrives_at_depth_one(void **state)
{
    (void)state;
    AeFabric *fabric = ae_fabric_new(&(AeMachine){5, 1, 1, 1, 1});
    add_stream(fabric, 0, 4, &sender, &receiver);
    assert_carries_words(fabric, 0, 4);
    assert_true(ae_fabric_totals(fabric).cycles > (uint64_t)2 * WORDS);
    ae_fabric_free(fabric);
}

static void colors_take_turns_on_a_link(void **state)
{
    (void)state;
    AeFabric *fabric = fabric_of(6, 1);
    for (int x = 0; x < 3; x++)
        add_stream(fabric, x, x + 3, &sender, &receiver);
    assert_runs(fabric);
    for (int x = 3; x < 6; x++)
        assert_in_range(cycle_of(fabric, x), 3 * WORDS, 3 * WORDS + 40);
    ae_fabric_free(fabric);
}

static void the_host_streams_at_the_rate_of_a_channel(void **state)
{
    (void)state;
    AeFabric *fabric = fabric_of(2, 1);
    add_stream(fabric, -1, 2, &sender, &receiver);
    assert_carries_words(fabric, -1, 2);
    AeFabricTotals totals = ae_fabric_totals(fabric);
    assert_in_range(totals.cycles, WORDS * 100 / 26, WORDS * 100 / 26 + 40);
    assert_int_equal(totals.bytes_in, 4 * WORDS);
    assert_int_equal(totals.bytes_out, 4 * WORDS);
    assert_int_equal(totals.host_cycles, 0);
    ae_fabric_free(fabric);
}

static void work_while_receiving(AePe *pe)
{
    AeTransfer *transfer = ae_start_receive(pe, 0, AE_I32, all_words(pe));
    ae_charge_vector(pe, 8001, AE_WIDTH_WORD);
    ae_wait(pe, transfer);
}

static void a_transfer_runs_beside_the_work(void **state)
{
    (void)state;
    const AeProgram worker = PROGRAM(work_while_receiving, in);
    AeFabric *fabric = fabric_of(2, 1);
    add_stream(fabric, 0, 1, &sender, &worker);
    assert_carries_words(fabric, 0, 1);
    assert_int_equal(ae_fabric_totals(fabric).cycles, 20 + 20 + 2001);
    ae_fabric_free(fabric);
}

static void totals_say_where_cycles_and_wavelets_went(void **state)
{
    (void)state;
    AeFabric *fabric = fabric_of(6, 1);
    add_stream(fabric, 0, 3, &sender, &receiver);
    add_stream(fabric, 2, 5, &sender, &receiver);
    ae_fabric_symbol(fabric, at(3, 0), "more", 100);
    assert_runs(fabric);
    AeFabricTotals totals = ae_fabric_totals(fabric);
    assert_int_equal(totals.pes, 4);
    assert_int_equal(totals.wavelets, 2 * WORDS);
    assert_int_equal(totals.work_cycles, 4 * AE_VECTOR_SETUP);
    assert_in_range(totals.stall_cycles, 8 * WORDS - 100, 8 * WORDS + 100);
    assert_in_range(totals.idle_cycles, 1, 100);
    assert_int_equal(totals.work_cycles + totals.stall_cycles + totals.idle_cycles, 4 * totals.cycles);
    assert_true(totals.busiest_link.x == 2 && totals.busiest_link.y == 0 && totals.busiest_link.port == 'R');
    assert_int_equal(totals.busiest_link.wavelets, 2 * WORDS);
    assert_int_equal(totals.fullest_pe.x, 3);
    assert_int_equal(totals.fullest_pe.bytes, 4 * WORDS + 8 + 100);
    ae_fabric_free(fabric);
}

static void the_map_of_a_wide_fabric_has_few_cells(void **state)
{
    (void)state;
    AeFabric *fabric = fabric_of(700, 1);
    add_stream(fabric, 0, 639, &sender, &receiver);
    assert_runs(fabric);
    char map[2000] = "";
    FILE *file = fmemopen(map, sizeof map, "w");
    ae_fabric_write_map(fabric, file);
    assert_int_equal(fclose(file), 0);
    static const char *const parts[] = {
        "\"width\": 640, \"height\": 1",     "\"columns\": 64, \"rows\": 1, \"step_x\": 10",        "\"work\": [1,-1,",
        "-1,99], \"wavelets\": [1000,1000,", "{\"name\": \"stream\", \"rules\": [\"C>R\",\"L>R\",", "\"L>R\"]}]}}"};
    for (int i = 0; i < COUNT(parts); i++)
        if (!strstr(map, parts[i]))
            fail_msg("%s is not in %s", parts[i], map);
    ae_fabric_free(fabric);
}

static void send_columns_then_control(AePe *pe)
{
    char letters[2][3][4] = {{"abc", "def", "ghi"}, {"jkl", "mno", "pqr"}};
    ae_send_block(pe, 0, AE_BYTES, (AeBlock){&letters[0][0][1], 1, 2, {3, 2}, {4, 12}});
    ae_send_control(pe, 0, 77);
}

static void receive_until_control(AePe *pe)
{
    char *letters = ae_symbol(pe, "words");
    AeWavelet wavelet;
    ae_receive_block(pe, 0, AE_BYTES, ae_run(letters++, 1));
    while ((wavelet = ae_receive_wavelet(pe, 0)).type != AE_CONTROL) {
        memcpy(letters, &wavelet.bits, (size_t)wavelet.bytes);
        letters += wavelet.bytes;
    }
    *(uint64_t *)ae_symbol(pe, "cycle") = wavelet.bits;
}

static void blocks_pack_their_bytes_and_control_stands_apart(void **state)
{
    (void)state;
    const AeProgram source = PROGRAM(send_columns_then_control, out), sink = PROGRAM(receive_until_control, in);
    char letters[WORDS * sizeof(int32_t)];
    AeFabric *fabric = fabric_of(2, 1);
    add_stream(fabric, 0, 1, &source, &sink);
    assert_runs(fabric);
    ae_fabric_read(fabric, at(1, 0), "words", letters);
    assert_string_equal(letters, "behknq");
    assert_int_equal(cycle_of(fabric, 1), 77);
    assert_int_equal(ae_fabric_totals(fabric).hops, 3);
    ae_fabric_free(fabric);
}

enum { ROWS = 16, RELAYS = 8 };

static void relay(AePe *pe)
{
    for (int row = 0; row < ROWS; row++) {
        int16_t values[2] = {0, (int16_t)row};
        for (int i = 0; i < 2 && pe->x > 0; i++)
            ae_receive(pe, 0, AE_I16, &values[i]);
        values[0] = (int16_t)(values[0] + values[1]);
        for (int i = 0; i < 2; i++)
            ae_send(pe, 0, AE_I16, &values[i]);
        ++*(uint64_t *)ae_symbol(pe, "cycle");
    }
}

static void add_up(AePe *pe, AeWavelet wavelet)
{
    int16_t first;
    memcpy(&first, &wavelet.bits, sizeof first);
    *(uint64_t *)ae_symbol(pe, "cycle") += (uint64_t)first;
}

static void absorb(AePe *pe)
{
    ae_serve(pe, 0, add_up);
}

static AeFabric *row_on_a_color_pair(const AeProgram *moat)
{
    static const AeProgram relayer = PROGRAM(relay, both);
    AeFabric *fabric = fabric_of(RELAYS + 1, 1);
    AeRectangle row = {0, 0, RELAYS + 1, 1};
    int color = ae_fabric_color(fabric, "row"), partner = ae_fabric_color(fabric, "partner");
    ae_fabric_pair(fabric, color, partner);
    ae_fabric_route(fabric, row, partner, "[CXR|R]");
    ae_fabric_route(fabric, row, color, "[L|LXC]");
    ae_fabric_symbol(fabric, row, "cycle", sizeof(uint64_t));
    ae_fabric_place(fabric, (AeRectangle){0, 0, RELAYS, 1}, &relayer, NULL);
    if (moat)
        ae_fabric_place(fabric, at(RELAYS, 0), moat, NULL);
    ae_fabric_bind(fabric, (AeRectangle){0, 0, RELAYS + (moat != NULL), 1}, "s", color);
    return fabric;
}

static void a_color_pair_passes_values_along_a_row(void **state)
{
    (void)state;
    const AeProgram moat = PROGRAM(absorb, in);
    AeFabric *fabric = row_on_a_color_pair(&moat);
    assert_runs(fabric);
    assert_int_equal(cycle_of(fabric, RELAYS), RELAYS * ROWS * (ROWS - 1) / 2);
    ae_fabric_free(fabric);
}

static void without_a_moat_the_last_pe_fills_three_buffers(void **state)
{
    (void)state;
    AeFabric *fabric = row_on_a_color_pair(NULL);
    assert_false(ae_fabric_run(fabric));
    assert_int_equal(cycle_of(fabric, RELAYS - 1), 12);
    assert_says(fabric, "PE (7, 0) 'relay' waits to send on socket 's' (color 'row') to PE (8, 0), where no program");
    ae_fabric_free(fabric);
}

static void the_environment_chooses_the_machine(void **state)
{
    (void)state;
    setenv("AECUTE_FABRIC", "750X994", 1);
    setenv("AECUTE_FABRIC_DEPTH", "2", 1);
    AeFabric *fabric = ae_fabric_new(NULL);
    AeMachine machine = ae_fabric_machine(fabric), expected = {750, 994, 2, 2, 2};
    assert_memory_equal(&machine, &expected, sizeof machine);
    add_stream(fabric, 0, 749, &sender, &receiver);
    assert_carries_words(fabric, 0, 749);
    ae_fabric_free(fabric);

    static const char *const malformed[] = {"64", "x", "8x", "x8", "8x8x8", "-1x4", "4.5x2", "8 8", "wide"};
    static const char *const out_of_range[] = {"0x4", "751x1", "1x995", "99999999999999999999x4"};
    static const char *const depths[] = {"0", "-1", "deep", "4x", "1025"};
    for (int i = 0; i < COUNT(malformed); i++) {
        setenv("AECUTE_FABRIC", malformed[i], 1);
        assert_faults(ae_fabric_new(NULL), AE_FAULT_MACHINE, "is not a width and a height");
    }
    for (int i = 0; i < COUNT(out_of_range); i++) {
        setenv("AECUTE_FABRIC", out_of_range[i], 1);
        assert_faults(ae_fabric_new(NULL), AE_FAULT_MACHINE, "1x1 to 750x994");
    }
    unsetenv("AECUTE_FABRIC");
    for (int i = 0; i < COUNT(depths); i++) {
        setenv("AECUTE_FABRIC_DEPTH", depths[i], 1);
        assert_faults(ae_fabric_new(NULL), AE_FAULT_MACHINE, "from 1 to 1024");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stream_takes_its_latency_and_a_cycle_a_wavelet),
        cmocka_unit_test(a_stream_arrives_at_depth_one),
        cmocka_unit_test(colors_take_turns_on_a_link),
        cmocka_unit_test(the_host_streams_at_the_rate_of_a_channel),
        cmocka_unit_test(a_transfer_runs_beside_the_work),
        cmocka_unit_test(totals_say_where_cycles_and_wavelets_went),
        cmocka_unit_test(the_map_of_a_wide_fabric_has_few_cells),
        cmocka_unit_test(blocks_pack_their_bytes_and_control_stands_apart),
        cmocka_unit_test(a_color_pair_passes_values_along_a_row),
        cmocka_unit_test(without_a_moat_the_last_pe_fills_three_buffers),
        cmocka_unit_test(the_environment_chooses_the_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
