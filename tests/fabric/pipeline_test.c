/* A hand-written pipeline of four PEs: one makes numbers, one squares them, and two receive the squares by multicast.
 * The expected figures are those that the vendor's tutorial reports for this layout. */
#include "support.h"

enum { IN, OUT };
static const AeSocket sockets[] = {{"in", AE_RECEIVES}, {"out", AE_SENDS}};

static int count_of(const AePe *pe)
{
    return *(const int *)pe->parameters;
}

static void make(AePe *pe)
{
    for (int i = 0; i < count_of(pe); i++) {
        int16_t value = (int16_t)(3 * i - 5);
        ae_charge(pe, (int64_t)3 * AE_SCALAR);
        ae_send(pe, 0, AE_I16, &value);
    }
}

static void square(AePe *pe)
{
    int16_t *values = ae_symbol(pe, "values");
    AeBlock all = ae_run(values, count_of(pe) * sizeof *values);
    ae_receive_block(pe, IN, AE_I16, all);
    for (int i = 0; i < count_of(pe); i++)
        values[i] = (int16_t)(values[i] * values[i]);
    ae_charge_vector(pe, count_of(pe), AE_WIDTH_SINGLE);
    ae_send_block(pe, OUT, AE_I16, all);
}

static void collect(AePe *pe)
{
    int16_t *values = ae_symbol(pe, "values");
    for (int i = 0; i < count_of(pe); i++) {
        ae_receive(pe, IN, AE_I16, &values[i]);
        ae_charge(pe, AE_SCALAR);
    }
}

static const AeProgram maker = {"make", make, &sockets[OUT], 1};
static const AeProgram squarer = {"square", square, sockets, 2};
static const AeProgram collector = {"collect", collect, &sockets[IN], 1};

static AeFabric *pipeline(const int *count, const int *count_of_last)
{
    AeFabric *fabric = fabric_of(4, 1);
    int numbers = ae_fabric_color(fabric, "numbers"), squares = ae_fabric_color(fabric, "squares");
    ae_fabric_place(fabric, at(0, 0), &maker, count);
    ae_fabric_place(fabric, at(1, 0), &squarer, count);
    ae_fabric_place(fabric, at(2, 0), &collector, count);
    ae_fabric_place(fabric, at(3, 0), &collector, count_of_last);
    ae_fabric_symbol(fabric, (AeRectangle){1, 0, 3, 1}, "values", *count * sizeof(int16_t));

    ae_fabric_bind(fabric, at(0, 0), "out", numbers);
    ae_fabric_route(fabric, at(0, 0), numbers, "[C>R]");
    ae_fabric_route(fabric, at(1, 0), numbers, "[L>C]");
    ae_fabric_bind(fabric, at(1, 0), "in", numbers);

    ae_fabric_bind(fabric, at(1, 0), "out", squares);
    ae_fabric_route(fabric, at(1, 0), squares, "[C>R]");
    ae_fabric_route(fabric, at(2, 0), squares, "[L>CR]");
    ae_fabric_route(fabric, at(3, 0), squares, "[L>C]");
    ae_fabric_bind(fabric, (AeRectangle){2, 0, 2, 1}, "in", squares);
    return fabric;
}

static void both_receivers_hold_the_squares(void **state)
{
    (void)state;
    const int count = 4;
    const int16_t expected[2][4] = {{25, 4, 1, 16}, {25, 4, 1, 16}};
    int16_t values[2][4];
    AeFabric *fabric = pipeline(&count, &count);
    assert_runs(fabric);
    ae_fabric_read(fabric, (AeRectangle){2, 0, 2, 1}, "values", values);
    assert_memory_equal(values, expected, sizeof expected);
    assert_int_equal(ae_fabric_totals(fabric).hops, 3 * count / 2);
    ae_fabric_free(fabric);
}

static void the_slowest_receiver_stops_the_multicast(void **state)
{
    (void)state;
    enum { N = 100 };
    const int count = N, count_of_last = 2;
    int16_t values[N];
    AeFabric *fabric = pipeline(&count, &count_of_last);
    assert_false(ae_fabric_run(fabric));
    ae_fabric_read(fabric, at(2, 0), "values", values);
    int received = 0;
    while (received < N && values[received] == (int16_t)((3 * received - 5) * (3 * received - 5)))
        received++;
    assert_int_equal(received, 38);
    assert_int_equal(ae_fabric_fault(fabric), AE_FAULT_DEADLOCK);
    assert_says(fabric, "PE (2, 0) 'collect' waits to receive on socket 'in' (color 'squares'), in a multicast that is "
                        "held up by PE (3, 0) 'collect', which has finished");
    ae_fabric_free(fabric);
}

static void an_odd_count_ends_in_a_half_wavelet(void **state)
{
    (void)state;
    const int count = 3;
    const int16_t expected[3] = {25, 4, 1};
    int16_t values[3];
    AeFabric *fabric = pipeline(&count, &count);
    assert_runs(fabric);
    ae_fabric_read(fabric, at(3, 0), "values", values);
    assert_memory_equal(values, expected, sizeof expected);
    assert_int_equal(ae_fabric_totals(fabric).hops, 3 * 2);
    ae_fabric_free(fabric);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_receivers_hold_the_squares),
        cmocka_unit_test(the_slowest_receiver_stops_the_multicast),
        cmocka_unit_test(an_odd_count_ends_in_a_half_wavelet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
