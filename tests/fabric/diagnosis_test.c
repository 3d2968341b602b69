/* Faulty hand-written programs, one for each diagnosis. */
#include "support.h"

static const AeSocket sockets[] = {{"in", AE_RECEIVES}, {"out", AE_SENDS}};
enum { IN, OUT };

/* Follows its parameter: s sends an integer, r receives one, f receives a float, and S sends more than buffers hold. */
static void act(AePe *pe)
{
    int32_t words[100] = {0};
    for (const char *step = pe->parameters; *step; step++)
        if (*step == 's')
            ae_send(pe, OUT, AE_I32, words);
        else if (*step == 'S')
            ae_send_block(pe, OUT, AE_I32, ae_run(words, sizeof words));
        else
            ae_receive(pe, IN, *step == 'f' ? AE_F32 : AE_I32, words);
}

static const AeProgram actor = PROGRAM(act, sockets);
enum { EAST, WEST };

/* Two PEs that send on a color each, without routes. */
static AeFabric *two_actors(const char *left, const char *right)
{
    AeFabric *fabric = fabric_of(3, 1);
    assert_int_equal(ae_fabric_color(fabric, "east"), EAST);
    assert_int_equal(ae_fabric_color(fabric, "west"), WEST);
    for (int x = 0; x < 2; x++) {
        ae_fabric_place(fabric, at(x, 0), &actor, x ? right : left);
        ae_fabric_bind(fabric, at(x, 0), "out", x ? WEST : EAST);
        ae_fabric_bind(fabric, at(x, 0), "in", x ? EAST : WEST);
    }
    return fabric;
}

static AeFabric *joined_actors(const char *left, const char *right)
{
    AeFabric *fabric = two_actors(left, right);
    ae_fabric_route(fabric, at(0, 0), EAST, "[C>R]");
    ae_fabric_route(fabric, at(1, 0), EAST, "[L>C]");
    ae_fabric_route(fabric, at(1, 0), WEST, "[C>L]");
    ae_fabric_route(fabric, at(0, 0), WEST, "[R>C]");
    return fabric;
}

static void a_receiver_waits_for_ever(void **state)
{
    (void)state;
    assert_faults(joined_actors("s", "rr"), AE_FAULT_DEADLOCK,
                  "PE (1, 0) 'act' waits to receive on socket 'in' (color 'east') from PE (0, 0) 'act', which has "
                  "finished");
    assert_faults(two_actors("", "r"), AE_FAULT_DEADLOCK, "no rule there delivers that color to the core");
    AeFabric *fabric = two_actors("", "r");
    ae_fabric_route(fabric, at(1, 0), EAST, "[L>C]");
    assert_faults(fabric, AE_FAULT_DEADLOCK, "nothing sends that color into the router of PE (1, 0)");
}

static void both_send_before_they_receive(void **state)
{
    (void)state;
    assert_faults(joined_actors("Sr", "Sr"), AE_FAULT_DEADLOCK,
                  "\n  PE (1, 0) 'act' waits to send on socket 'out' (color 'west') to PE (0, 0) 'act'"
                  "\n  PE (0, 0) 'act' waits to send on socket 'out' (color 'east') to PE (1, 0) 'act', which closes");
}

static void talk_for_ever(AePe *pe)
{
    for (int32_t word = 0;;) {
        ae_send(pe, OUT, AE_I32, &word);
        ae_receive(pe, IN, AE_I32, &word);
    }
}

static void a_deadlock_does_not_wait_for_other_programs(void **state)
{
    (void)state;
    static const char *const cases[][3] = {{"Sr", "Sr", "which closes the circle"},
                                           {"r", "r", "which closes the circle"},
                                           {"s", "rr", "which has finished"}};
    const AeProgram talker = PROGRAM(talk_for_ever, sockets);
    for (int i = 0; i < COUNT(cases); i++) {
        AeFabric *fabric = joined_actors(cases[i][0], cases[i][1]);
        ae_fabric_place(fabric, at(2, 0), &talker, NULL);
        ae_fabric_bind(fabric, at(2, 0), "in", EAST);
        ae_fabric_bind(fabric, at(2, 0), "out", EAST);
        ae_fabric_route(fabric, at(2, 0), EAST, "[C>C]");
        assert_faults(fabric, AE_FAULT_DEADLOCK, cases[i][2]);
    }
}

static void a_long_chain_shows_its_cause(void **state)
{
    (void)state;
    AeFabric *fabric = fabric_of(100, 1);
    AeRectangle row = {0, 0, 100, 1};
    int color = ae_fabric_color(fabric, "row"), partner = ae_fabric_color(fabric, "partner");
    ae_fabric_pair(fabric, color, partner);
    ae_fabric_route(fabric, row, partner, "[CXR|R]");
    ae_fabric_route(fabric, row, color, "[L|LXC]");
    ae_fabric_place(fabric, at(0, 0), &actor, "");
    ae_fabric_place(fabric, (AeRectangle){1, 0, 99, 1}, &actor, "r");
    ae_fabric_bind(fabric, row, "in", color);
    ae_fabric_bind(fabric, row, "out", color);
    assert_faults(
        fabric, AE_FAULT_DEADLOCK,
        "... and 83 more, until\n  PE (1, 0) 'act' waits to receive on socket 'in' (color 'row') from PE (0, 0)");
}

static void a_ring_of_routers_has_no_sender(void **state)
{
    (void)state;
    AeFabric *fabric = two_actors("", "r");
    ae_fabric_route(fabric, at(0, 0), EAST, "[R>R]");
    ae_fabric_route(fabric, at(1, 0), EAST, "[L>CL]");
    assert_faults(fabric, AE_FAULT_DEADLOCK, "nothing sends that color");
}

static void wavelets_are_left(void **state)
{
    (void)state;
    assert_faults(joined_actors("sss", "r"), AE_FAULT_UNDELIVERED,
                  "PE (1, 0) 'act' never received the last 2 wavelets of color 'east' (socket 'in') that PE (0, 0) "
                  "'act' sent on socket 'out'");
}

static void a_color_gets_two_rules(void **state)
{
    (void)state;
    AeFabric *fabric = joined_actors("", "");
    ae_fabric_route(fabric, at(1, 0), EAST, "[C>L]");
    assert_faults(fabric, AE_FAULT_TWO_RULES, "PE (1, 0) 'act' gets a second rule for color 'east' (socket 'in')");

    fabric = two_actors("", "");
    ae_fabric_pair(fabric, EAST, WEST);
    ae_fabric_route(fabric, at(0, 0), EAST, "[C>C]");
    ae_fabric_route(fabric, at(0, 0), WEST, "[CXC]");
    assert_faults(fabric, AE_FAULT_TWO_RULES, "two rules that take color 'east' (socket 'out') from port C");
}

static void a_route_leads_nowhere(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"[C>R]",
         "PE (0, 0) 'act' routes color 'east' (socket 'out') right, and no rule at (1, 0) takes it from port L"},
        {"[C>L]", "routes color 'east' (socket 'out') left, off the edge"},
        {"[c>u]", "routes color 'east' (socket 'out') up, off the edge"},
        {"[R>C]", "sends on socket 'out', and no rule there takes color 'east' from the core"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        AeFabric *fabric = two_actors("s", "");
        ae_fabric_route(fabric, at(0, 0), EAST, cases[i][0]);
        assert_faults(fabric, AE_FAULT_ROUTE, cases[i][1]);
    }
}

static void a_rule_is_malformed(void **state)
{
    (void)state;
    static const char *const rules[] = {"", "C>R", "[C>]", "[>R]", "[LC>R]", "[C>Q]", "[C>R] ", "[C-R]", "[CXR]"};
    for (int i = 0; i < COUNT(rules); i++) {
        AeFabric *fabric = two_actors("", "");
        ae_fabric_route(fabric, at(0, 0), EAST, rules[i]);
        assert_faults(fabric, AE_FAULT_USAGE, "color 'east'");
    }
}

static void a_socket_is_unbound(void **state)
{
    (void)state;
    AeFabric *fabric = fabric_of(1, 1);
    ae_fabric_place(fabric, at(0, 0), &actor, "");
    ae_fabric_bind(fabric, at(0, 0), "in", ae_fabric_color(fabric, "only"));
    assert_faults(fabric, AE_FAULT_UNBOUND, "PE (0, 0) 'act' has no color bound to socket 'out'");
}

static void a_name_or_a_place_is_unknown(void **state)
{
    (void)state;
    AeFabric *fabric = two_actors("", "");
    ae_fabric_bind(fabric, at(0, 0), "inn", EAST);
    assert_faults(fabric, AE_FAULT_USAGE, "has no socket 'inn'");
    fabric = two_actors("", "");
    ae_fabric_load(fabric, at(1, 0), "missing", "");
    assert_faults(fabric, AE_FAULT_USAGE, "PE (1, 0) has no symbol missing");
    fabric = two_actors("", "");
    ae_fabric_symbol(fabric, at(0, 1), "outside", 1);
    assert_faults(fabric, AE_FAULT_USAGE, "not within the 3x1 fabric");
}

static void a_value_is_received_as_another_type(void **state)
{
    (void)state;
    assert_faults(joined_actors("s", "f"), AE_FAULT_TYPE,
                  "PE (1, 0) 'act' receives AE_F32 on socket 'in' (color 'east'), but it is AE_I32 that PE (0, 0) "
                  "'act' sent on socket 'out'");
}

static void a_pe_gets_two_programs(void **state)
{
    (void)state;
    AeFabric *fabric = two_actors("", "");
    ae_fabric_place(fabric, at(1, 0), &actor, "");
    assert_faults(fabric, AE_FAULT_TWO_PROGRAMS, "PE (1, 0) 'act' cannot also run 'act'");
}

static AeFabric *alone(const AeProgram *program)
{
    AeFabric *fabric = fabric_of(1, 1);
    ae_fabric_place(fabric, at(0, 0), program, NULL);
    return fabric;
}

static void start_many(AePe *pe)
{
    int32_t word;
    for (int i = 0; i <= AE_TRANSFERS; i++)
        ae_start_receive(pe, IN, AE_I32, ae_run(&word, sizeof word));
}

static void the_machine_has_too_few(void **state)
{
    (void)state;
    AeFabric *fabric = fabric_of(1, 1);
    for (int i = 0; i <= AE_COLORS; i++)
        ae_fabric_color(fabric, i < AE_COLORS ? "early" : "last");
    assert_faults(fabric, AE_FAULT_EXHAUSTED, "color 'last' is one too many");

    AeSocket many[AE_QUEUES + 1];
    for (int i = 0; i < COUNT(many); i++)
        many[i] = sockets[IN];
    const AeProgram greedy = PROGRAM(act, many), eager = {"eager", start_many, sockets, 1};
    assert_faults(alone(&greedy), AE_FAULT_EXHAUSTED,
                  "PE (0, 0) has no queue for socket 'in': program 'act' needs 9 input and 0 output queues");

    fabric = alone(&eager);
    ae_fabric_bind(fabric, at(0, 0), "in", ae_fabric_color(fabric, "only"));
    assert_faults(fabric, AE_FAULT_EXHAUSTED,
                  "PE (0, 0) 'eager' starts one transfer too many, on socket 'in' (color 'only')");

    fabric = fabric_of(1, 17);
    ae_fabric_place(fabric, (AeRectangle){-1, 0, 1, 17}, &actor, "");
    assert_faults(fabric, AE_FAULT_EXHAUSTED, "host channel (-1, 16) is one too many");
}

static void allocate_twice(AePe *pe)
{
    ae_release(pe, ae_reserve(pe, AE_PE_DATA_BYTES));
    ae_reserve(pe, AE_PE_DATA_BYTES - 10);
    ae_reserve(pe, 11);
}

__attribute__((no_sanitize("address"))) static void overflow_stack(AePe *pe)
{
    volatile char beyond[140 * 1024];
    for (size_t i = 0; i < sizeof beyond; i++)
        beyond[i] = (char)pe->x;
}

static void memory_is_exceeded(void **state)
{
    (void)state;
    AeFabric *fabric = fabric_of(1, 1);
    ae_fabric_symbol(fabric, at(0, 0), "all", AE_PE_DATA_BYTES);
    ae_fabric_symbol(fabric, at(0, 0), "more", 1);
    assert_faults(fabric, AE_FAULT_MEMORY, "PE (0, 0) has no room for 1 bytes of more: 40960 of its 40960");

    const AeProgram allocator = {.name = "allocator", .main = allocate_twice};
    const AeProgram deep = {.name = "deep", .main = overflow_stack};
    assert_faults(alone(&allocator), AE_FAULT_MEMORY, "no room for 11 bytes");
    assert_faults(alone(&deep), AE_FAULT_MEMORY, "PE (0, 0) 'deep' has run over the end of its stack");
}

static void receive_then_overflow(AePe *pe)
{
    int32_t word;
    ae_receive(pe, IN, AE_I32, &word);
    overflow_stack(pe);
}

static void a_fabric_outlives_an_overflow_into_another_stack(void **state)
{
    (void)state;
    const AeProgram deep = {"deep", receive_then_overflow, sockets, 1};
    AeFabric *fabric = fabric_of(2, 1);
    for (int round = 0; round < 2; round++) {
        int color = ae_fabric_color(fabric, "west");
        ae_fabric_place(fabric, at(0, 0), &deep, NULL);
        ae_fabric_place(fabric, at(1, 0), &actor, "sr");
        ae_fabric_bind(fabric, (AeRectangle){0, 0, 2, 1}, "in", color);
        ae_fabric_bind(fabric, at(1, 0), "out", color);
        ae_fabric_route(fabric, at(1, 0), color, "[C>L]");
        ae_fabric_route(fabric, at(0, 0), color, "[R>C]");
        assert_false(ae_fabric_run(fabric));
        assert_says(fabric, "PE (0, 0) 'deep' has run over the end of its stack");
        ae_fabric_clear(fabric);
    }
    ae_fabric_free(fabric);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_receiver_waits_for_ever),
        cmocka_unit_test(both_send_before_they_receive),
        cmocka_unit_test(a_deadlock_does_not_wait_for_other_programs),
        cmocka_unit_test(a_long_chain_shows_its_cause),
        cmocka_unit_test(a_ring_of_routers_has_no_sender),
        cmocka_unit_test(wavelets_are_left),
        cmocka_unit_test(a_color_gets_two_rules),
        cmocka_unit_test(a_route_leads_nowhere),
        cmocka_unit_test(a_rule_is_malformed),
        cmocka_unit_test(a_socket_is_unbound),
        cmocka_unit_test(a_name_or_a_place_is_unknown),
        cmocka_unit_test(a_value_is_received_as_another_type),
        cmocka_unit_test(a_pe_gets_two_programs),
        cmocka_unit_test(the_machine_has_too_few),
        cmocka_unit_test(memory_is_exceeded),
        cmocka_unit_test(a_fabric_outlives_an_overflow_into_another_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
