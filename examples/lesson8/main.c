/* Lays out a Smith-Waterman wavefront by hand, with a PE for each column, runs it, and prints the matrix. */
#include "programs.h"

#include <aecute/fabric.h>

#include <ctype.h>
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, MOATS = 2, MOST_BASES = AE_MAX_WIDTH - MOATS };

static const char usage[] = "usage: lesson8-fabric [QUERY REFERENCE] [--cycles] [--no-right-moat]";

typedef struct {
    int length;
    int16_t bases[MOST_BASES];
} Sequence;

typedef struct {
    Sequence query, reference;
    int prints_cycles, lacks_right_moat;
} Options;

static void read_sequence(Sequence *sequence, const char *text)
{
    static const char letters[] = "NACGT";
    if (!*text || strlen(text) > MOST_BASES)
        errx(EXIT_USAGE, "a sequence must have 1 to %d bases", MOST_BASES);
    for (; *text; text++) {
        const char *letter = strchr(letters, toupper((unsigned char)*text));
        if (!letter)
            errx(EXIT_USAGE, "base %d of a sequence is none of A, C, G, T and N", sequence->length + 1);
        sequence->bases[sequence->length++] = (int16_t)(letter - letters);
    }
}

static void parse_options(Options *options, int argc, char **argv)
{
    const struct option known[] = {{"cycles", no_argument, &options->prints_cycles, 1},
                                   {"no-right-moat", no_argument, &options->lacks_right_moat, 1},
                                   {0}};
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;)
        if (option)
            errx(EXIT_USAGE, usage);
    bool is_given = argc - optind == 2;
    if (!is_given && argc != optind)
        errx(EXIT_USAGE, usage);
    read_sequence(&options->query, is_given ? argv[optind] : "ACGTACGTACGTACGT");
    read_sequence(&options->reference, is_given ? argv[optind + 1] : "ACGTACGTACGTACGTACGTACGTACGTACGT");
}

/* Every PE sends and receives on `row`. Between routers the wavelets travel on its partner. */
static int route_row(AeFabric *fabric, AeRectangle all)
{
    int row = ae_fabric_color(fabric, "row"), partner = ae_fabric_color(fabric, "row between PEs");
    ae_fabric_pair(fabric, row, partner);
    ae_fabric_route(fabric, all, partner, "[CXR|R]");
    ae_fabric_route(fabric, all, row, "[L|LXC]");
    return row;
}

static AeFabric *lay_out(const Options *options)
{
    const int *rows = &options->query.length, width = options->reference.length;
    const AeRectangle left = {0, 0, 1, 1}, columns = {1, 0, width, 1}, right = {width + 1, 0, 1, 1};
    AeFabric *fabric = ae_fabric_new(&(AeMachine){width + MOATS, 1, AE_ROUTER_DEPTH, AE_OUTPUT_DEPTH, AE_INPUT_DEPTH});
    int row = route_row(fabric, (AeRectangle){0, 0, width + MOATS, 1});

    ae_fabric_place(fabric, left, &left_moat, rows);
    ae_fabric_bind(fabric, left, "row", row);
    ae_fabric_symbol(fabric, left, "query", (size_t)*rows * sizeof(int16_t));
    ae_fabric_load(fabric, left, "query", options->query.bases);

    ae_fabric_place(fabric, columns, &column, rows);
    ae_fabric_bind(fabric, columns, "row", row);
    ae_fabric_symbol(fabric, columns, "scores", (size_t)*rows * sizeof(int16_t));
    ae_fabric_symbol(fabric, columns, "cycles", (size_t)*rows * sizeof(uint32_t));
    ae_fabric_symbol(fabric, columns, "base", sizeof(int16_t));
    ae_fabric_load(fabric, columns, "base", options->reference.bases);

    if (!options->lacks_right_moat) {
        ae_fabric_place(fabric, right, &right_moat, rows);
        ae_fabric_bind(fabric, right, "row", row);
    }
    return fabric;
}

/* The results come PE by PE, so a column at a time. */
static void print_results(AeFabric *fabric, const Options *options)
{
    static int16_t scores[MOST_BASES * MOST_BASES];
    static uint32_t cycles[MOST_BASES * MOST_BASES];
    int rows = options->query.length, width = options->reference.length, best = 0, finished = 0;
    ae_fabric_read(fabric, (AeRectangle){1, 0, width, 1}, "scores", scores);
    ae_fabric_read(fabric, (AeRectangle){1, 0, width, 1}, "cycles", cycles);
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < width; j++) {
            int cell = j * rows + i;
            best = scores[cell] > scores[best] ? cell : best;
            printf(options->prints_cycles ? " %4u" : " %2u",
                   options->prints_cycles ? cycles[cell] : (unsigned)scores[cell]);
        }
        printf("\n");
        finished += cycles[(width - 1) * rows + i] != 0;
    }
    printf("best score %d at H[%d][%d]\n", scores[best], best % rows, best / rows);
    printf("the last PE finished %d of %d rows", finished, rows);
    if (finished == rows)
        printf(", at modelled cycle %u", cycles[width * rows - 1]);
    printf("\n");
}

int main(int argc, char **argv)
{
    Options options = {0};
    parse_options(&options, argc, argv);
    AeFabric *fabric = lay_out(&options);
    bool ran = ae_fabric_run(fabric);
    print_results(fabric, &options);
    if (!ran)
        warnx("%s", ae_fabric_diagnosis(fabric));
    ae_fabric_free(fabric);
    return ran ? EXIT_SUCCESS : EXIT_FAILURE;
}
