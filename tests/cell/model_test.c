/* What hand-written programs see of the model: data, order, channels and time. They report through `seen`, since an
 * assertion must not jump out of an SPE. */
#include "support.h"

static long long seen[8];

static int fill_memory(void **state)
{
    (void)state;
    for (size_t i = 0; i < sizeof memory; i++)
        memory[i] = (unsigned char)i;
    memset(seen, 0, sizeof seen);
    return 0;
}

static long long cycles_of(Body *body)
{
    long long before = ae_cell_counts().cycles;
    run(body);
    return ae_cell_counts().cycles - before;
}

static void read_too_early(unsigned char *local)
{
    mfc_get(local, EA(16), 16, 1, 0, 0);
    AE_WORK(1000000, 0);
    wait_for(2);
    seen[0] = local[0];
    wait_for(1);
    seen[1] = local[0];
    mfc_put(local, EA(0), 16, 1, 0, 0);
    AE_WORK(1000000, 0);
    wait_for(2);
    seen[2] = memory[0];
    wait_for(1);
}

static void data_moves_only_at_the_wait(void **state)
{
    (void)state;
    run(read_too_early);
    assert_int_equal(seen[0], AE_POISON);
    assert_int_equal(seen[1], 16);
    assert_int_equal(seen[2], 0);
    assert_int_equal(memory[0], 16);
}

static void gather(unsigned char *local)
{
    mfc_list_element_t *list = list_in(local);
    list[0] = element(100, 4);
    list[1] = element(0, 0);
    list[2] = element(32, 32);
    list[3] = element(7, 1);
    mfc_getl(local, EA(0), list, 4 * sizeof *list, 0, 0, 0);
    wait_for(0);
    memcpy(memory + 1024, local, 64);
}

static void a_list_has_no_stride_in_the_local_store(void **state)
{
    (void)state;
    run(gather);
    unsigned char expected[64];
    memset(expected, AE_POISON, sizeof expected);
    memcpy(expected + 4, memory + 100, 4);
    memcpy(expected + 16, memory + 32, 32);
    expected[48 + 7] = 7;
    assert_memory_equal(memory + 1024, expected, sizeof expected);
}

static void relay(unsigned char *local)
{
    mfc_get(local, EA(16), 16, 0, 0, 0);
    mfc_putf(local, EA(128), 16, 0, 0, 0);
    mfc_getb(local + 32, EA(48), 16, 0, 0, 0);
    mfc_get(local + 16, EA(128), 16, 0, 0, 0);
    mfc_barrier(5);
    mfc_put(local + 16, EA(144), 32, 1, 0, 0);
    mfc_write_tag_mask(~0U);
    (void)mfc_read_tag_status_all();
}

static void fences_and_barriers_order(void **state)
{
    (void)state;
    run(relay);
    assert_int_equal(memory[144], 16);
    assert_int_equal(memory[160], 48);
}

static void race_knowingly(unsigned char *local)
{
    ae_spu_tolerate_races();
    local[68] = 1;
    mfc_get(local, EA(0), 16, 0, 0, 0);
    mfc_put(local + 68, EA(4), 1, 1, 0, 0);
    wait_for(0);
    wait_for(1);
    for (int i = 0; i < 3; i++)
        seen[i] = local[3 + i];
}

static void a_tolerated_race_spoils_only_its_bytes(void **state)
{
    (void)state;
    run(race_knowingly);
    assert_int_equal(seen[0], 3);
    assert_int_equal(seen[1], AE_POISON);
    assert_int_equal(seen[2], 5);
}

static void fill_the_queue(unsigned char *local)
{
    for (unsigned i = 0; i <= AE_MFC_QUEUE; i++) {
        seen[0] = mfc_stat_cmd_queue();
        mfc_put(local, EA(i * 2048ULL), 2048, 0, 0, 0);
    }
    seen[1] = mfc_stat_cmd_queue();
    wait_for(0);
}

static void the_17th_command_waits(void **state)
{
    (void)state;
    run(fill_the_queue);
    assert_int_equal(seen[0], 0);
    assert_int_equal(seen[1], 0);
}

static void poll_tags(unsigned char *local)
{
    mfc_get(local, EA(0), 128, 1, 0, 0);
    mfc_get(local + 128, EA(0), 16384, 2, 0, 0);
    mfc_write_tag_mask(1 << 1 | 1 << 2);
    seen[0] = mfc_read_tag_status_immediate();
    seen[1] = mfc_read_tag_status_any();
    while ((seen[2] = mfc_read_tag_status_immediate()) != mfc_read_tag_mask())
        continue;
}

static void tags_complete_in_modelled_time(void **state)
{
    (void)state;
    run(poll_tags);
    assert_int_equal(seen[0], 0);
    assert_int_equal(seen[1], 1 << 1);
    assert_int_equal(seen[2], 1 << 1 | 1 << 2);
}

static void sum_mail(unsigned char *local)
{
    (void)local;
    seen[0] = spu_read_signal1();
    seen[1] = spu_stat_in_mbox();
    unsigned sum = 0;
    for (int i = 0; i < 4; i++)
        sum = 10 * sum + spu_read_in_mbox();
    spu_write_out_mbox(sum);
    seen[2] = spu_stat_out_mbox();
    spu_write_out_intr_mbox(0);
    while (!spu_stat_in_mbox())
        continue;
}

static void mailboxes_hold_4_and_1(void **state)
{
    (void)state;
    Runner runner;
    unsigned words[] = {1, 2, 3, 4, 5};
    start(&runner, 0, sum_mail);
    assert_int_equal(spe_in_mbox_write(runner.context, words, 5, SPE_MBOX_ANY_NONBLOCKING), 4);
    assert_int_equal(spe_in_mbox_status(runner.context), 0);
    assert_int_equal(spe_signal_write(runner.context, SPE_SIG_NOTIFY_REG_1, 9), 0);
    receive(&runner);
    assert_int_equal(spe_out_mbox_read(runner.context, words, 2), 1);
    assert_int_equal(words[0], 1234);
    assert_int_equal(spe_in_mbox_write(runner.context, words, 1, SPE_MBOX_ALL_BLOCKING), 1);
    finish(&runner);
    assert_int_equal(seen[0], 9);
    assert_int_equal(seen[1], 4);
    assert_int_equal(seen[2], 0);
}

static spe_context_ptr_t neighbour;

static void read_signals_late(unsigned char *local)
{
    spu_write_out_intr_mbox(0);
    spu_read_in_mbox();
    seen[0] = spu_read_signal1();
    seen[1] = spu_read_signal2();
    seen[2] = local[0];
}

static void signal_twice(unsigned char *local)
{
    local[64] = 77;
    mfc_put(local + 64, (uintptr_t)spe_ls_area_get(neighbour) + CODE_BYTES, 1, 0, 0, 0);
    for (unsigned value = 1; value <= 2; value++) {
        memcpy(local + 12, &value, sizeof value);
        mfc_sndsigf(local + 12, (uintptr_t)spe_ps_area_get(neighbour, SPE_SIG_NOTIFY_1_AREA) + 12, 0, 0, 0);
        mfc_sndsigf(local + 12, (uintptr_t)spe_ps_area_get(neighbour, SPE_SIG_NOTIFY_2_AREA) + 12, 0, 0, 0);
        wait_for(0);
    }
}

static void signals_overwrite_or_accumulate(void **state)
{
    (void)state;
    Runner reader;
    start(&reader, SPE_CFG_SIGNOTIFY2_OR, read_signals_late);
    receive(&reader);
    neighbour = reader.context;
    run(signal_twice);
    assert_int_equal(spe_in_mbox_write(reader.context, &(unsigned){0}, 1, SPE_MBOX_ALL_BLOCKING), 1);
    finish(&reader);
    assert_int_equal(seen[0], 2);
    assert_int_equal(seen[1], 3);
    assert_int_equal(seen[2], 77);
}

static void get_a_line(unsigned char *local)
{
    mfc_get(local, EA(0), 128, 0, 0, 0);
    wait_for(0);
}

static void get_two_halves(unsigned char *local)
{
    mfc_get(local, EA(64), 128, 0, 0, 0);
    wait_for(0);
}

enum { BLOCKS = 1000 };

static void stream(unsigned char *local)
{
    for (unsigned i = 0; i < BLOCKS + 2; i++) {
        wait_for(i % 2);
        if (i < BLOCKS)
            mfc_get(local + i % 2 * 16384ULL, EA(0), 16384, i % 2, 0, 0);
    }
}

static void work(unsigned char *local)
{
    (void)local;
    AE_WORK(300, 200);
    AE_WORK(10, 20);
}

/* The expected figures are those of the hardware, worked out here from its own units. */
static void time_follows_the_figures(void **state)
{
    (void)state;
    const double gigahertz = 3.2, line = 128 / 22.0 * gigahertz, latency = (4 + 100) * gigahertz;
    assert_float_equal(cycles_of(get_a_line), latency + line, 1);
    assert_float_equal(cycles_of(get_two_halves), latency + 2 * line, 1);
    assert_float_equal(BLOCKS * 16384.0 / (double)cycles_of(stream) * gigahertz, 22, 0.01);
    assert_int_equal(cycles_of(work), 320);
}

static void there_are_8_spes(void **state)
{
    (void)state;
    spe_context_ptr_t contexts[8];
    for (int i = 0; i < 8; i++)
        assert_non_null(contexts[i] = spe_context_create(0, NULL));
    assert_null(spe_context_create(0, NULL));
    assert_int_equal(spe_ls_size_get(contexts[0]), 256 * 1024);
    assert_null(spe_ps_area_get(contexts[0], SPE_SIG_NOTIFY_1_AREA));
    for (int i = 0; i < 8; i++)
        assert_int_equal(spe_context_destroy(contexts[i]), 0);
}

#define TEST(name) cmocka_unit_test_setup(name, fill_memory)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(data_moves_only_at_the_wait), TEST(a_list_has_no_stride_in_the_local_store),
        TEST(fences_and_barriers_order),   TEST(a_tolerated_race_spoils_only_its_bytes),
        TEST(the_17th_command_waits),      TEST(tags_complete_in_modelled_time),
        TEST(mailboxes_hold_4_and_1),      TEST(signals_overwrite_or_accumulate),
        TEST(time_follows_the_figures),    TEST(there_are_8_spes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
