/* Lays out a pipeline of four PEs by hand, runs it, and prints what its two receivers hold. */
#include "programs.h"

#include <aecute/fabric.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2, MOST_VALUES = 10000 };
enum { MAKER, SQUARER, FIRST_RECEIVER, SECOND_RECEIVER, PES };

static AeRectangle at(int x)
{
    return (AeRectangle){x, 0, 1, 1};
}

static int count_in(const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);
    if (end == text || *end || count < 0 || count > MOST_VALUES)
        errx(EXIT_USAGE, "'%s' is not a count from 0 to %d\nusage: lesson4-fabric [COUNT [COUNT_OF_SECOND_RECEIVER]]",
             text, MOST_VALUES);
    return (int)count;
}

static void place_programs(AeFabric *fabric, const int *count, const int *count_of_second)
{
    ae_fabric_place(fabric, at(MAKER), &maker, count);
    ae_fabric_place(fabric, at(SQUARER), &squarer, count);
    ae_fabric_place(fabric, at(FIRST_RECEIVER), &collector, count);
    ae_fabric_place(fabric, at(SECOND_RECEIVER), &collector, count_of_second);
    ae_fabric_symbol(fabric, (AeRectangle){SQUARER, 0, 3, 1}, "values", MOST_VALUES * sizeof(int16_t));
    ae_fabric_symbol(fabric, (AeRectangle){FIRST_RECEIVER, 0, 2, 1}, "received", sizeof(int));
}

/* On a router a color has one input, so the PE that receives and sends needs two. */
static void connect_programs(AeFabric *fabric)
{
    int numbers = ae_fabric_color(fabric, "numbers");
    ae_fabric_bind(fabric, at(MAKER), "out", numbers);
    ae_fabric_route(fabric, at(MAKER), numbers, "[C>R]");
    ae_fabric_route(fabric, at(SQUARER), numbers, "[L>C]");
    ae_fabric_bind(fabric, at(SQUARER), "in", numbers);

    int squares = ae_fabric_color(fabric, "squares");
    ae_fabric_bind(fabric, at(SQUARER), "out", squares);
    ae_fabric_route(fabric, at(SQUARER), squares, "[C>R]");
    ae_fabric_route(fabric, at(FIRST_RECEIVER), squares, "[L>CR]");
    ae_fabric_route(fabric, at(SECOND_RECEIVER), squares, "[L>C]");
    ae_fabric_bind(fabric, (AeRectangle){FIRST_RECEIVER, 0, 2, 1}, "in", squares);
}

static void print_receiver(AeFabric *fabric, int x)
{
    int16_t values[MOST_VALUES];
    int received = 0;
    ae_fabric_read(fabric, at(x), "values", values);
    ae_fabric_read(fabric, at(x), "received", &received);
    printf("PE %d received %d:", x, received);
    for (int i = 0; i < received; i++)
        printf(" %d", values[i]);
    printf("\n");
}

int main(int argc, char **argv)
{
    if (argc > 3)
        errx(EXIT_USAGE, "expected at most two counts");
    int count = argc > 1 ? count_in(argv[1]) : 4, count_of_second = argc > 2 ? count_in(argv[2]) : count;

    AeFabric *fabric = ae_fabric_new(&(AeMachine){PES, 1, AE_ROUTER_DEPTH, AE_OUTPUT_DEPTH, AE_INPUT_DEPTH});
    place_programs(fabric, &count, &count_of_second);
    connect_programs(fabric);
    bool ran = ae_fabric_run(fabric);

    print_receiver(fabric, FIRST_RECEIVER);
    print_receiver(fabric, SECOND_RECEIVER);
    AeFabricTotals totals = ae_fabric_totals(fabric);
    printf("%llu hops, %llu modelled cycles\n", (unsigned long long)totals.hops, (unsigned long long)totals.cycles);
    if (!ran)
        warnx("%s", ae_fabric_diagnosis(fabric));
    ae_fabric_free(fabric);
    return ran ? EXIT_SUCCESS : EXIT_FAILURE;
}
