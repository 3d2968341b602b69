/* How quickly the fabric simulator moves wavelets, and what idle PEs cost it. */
#include "tests/bench/race.h"
#include "tests/bench/simulator/stencil_rows.h"
#include "tests/bench/support.h"

#include <aecute/fabric.h>

enum { SIDE = 64, WORDS = 32, ROUNDS = 4, DIRECTIONS = 4 };

static const AeSocket sockets[DIRECTIONS] = {{"right", AE_RECEIVES_AND_SENDS},
                                             {"left", AE_RECEIVES_AND_SENDS},
                                             {"up", AE_RECEIVES_AND_SENDS},
                                             {"down", AE_RECEIVES_AND_SENDS}};

static bool has_neighbour(const AePe *pe, int direction)
{
    return (direction < 2 ? pe->x : pe->y) != (direction % 2 ? 0 : SIDE - 1);
}

/* Its parameter says how many of the directions it uses. */
static void exchange(AePe *pe)
{
    const int directions = *(const int *)pe->parameters;
    uint32_t(*words)[WORDS] = ae_reserve(pe, 3 * sizeof *words);
    for (int round = 0; round < ROUNDS * DIRECTIONS / directions; round++)
        for (int first = 0; first < directions; first += 2) {
            AeTransfer *transfers[2][2] = {0};
            for (int way = first; way < MIN(first + 2, directions); way++) {
                if (has_neighbour(pe, way))
                    transfers[way % 2][0] = ae_start_send(pe, way, AE_U32, ae_run(words[2], sizeof *words));
                if (has_neighbour(pe, way ^ 1))
                    transfers[way % 2][1] = ae_start_receive(pe, way, AE_U32, ae_run(words[way % 2], sizeof *words));
            }
            for (int i = 0; i < 4; i++)
                ae_wait(pe, transfers[i / 2][i % 2]);
        }
}

typedef struct {
    const char *name;
    int width, height, directions;
    uint64_t hops;
} Traffic;

static void simulate(void *context)
{
    static const char *const rules[DIRECTIONS][2] = {
        {"[CXR|R]", "[L|LXC]"}, {"[CXL|L]", "[R|RXC]"}, {"[CXU|U]", "[D|DXC]"}, {"[CXD|D]", "[U|UXC]"}};
    Traffic *traffic = context;
    const AeProgram program = {"exchange", exchange, sockets, traffic->directions};
    const AeRectangle busy = {0, 0, SIDE, SIDE};
    AeFabric *fabric =
        ae_fabric_new(&(AeMachine){traffic->width, traffic->height, AE_ROUTER_DEPTH, AE_OUTPUT_DEPTH, AE_INPUT_DEPTH});
    ae_fabric_place(fabric, busy, &program, &traffic->directions);
    for (int way = 0; way < traffic->directions; way++) {
        int color = ae_fabric_color(fabric, sockets[way].name), partner = ae_fabric_color(fabric, "partner");
        ae_fabric_pair(fabric, color, partner);
        ae_fabric_route(fabric, busy, partner, rules[way][0]);
        ae_fabric_route(fabric, busy, color, rules[way][1]);
        ae_fabric_bind(fabric, busy, sockets[way].name, color);
    }
    if (!ae_fabric_run(fabric))
        fail("%s", ae_fabric_diagnosis(fabric));
    traffic->hops = ae_fabric_totals(fabric).hops;
    ae_fabric_free(fabric);
}

static void measure_traffic(void)
{
    Traffic traffics[] = {
        {"To all four neighbours, sharing ramps", SIDE, SIDE, .directions = DIRECTIONS},
        {"The same in the corner of an idle wafer", AE_MAX_WIDTH, AE_MAX_HEIGHT, .directions = DIRECTIONS},
        {"To the right alone, sharing nothing", SIDE, SIDE, .directions = 1}};
    Job jobs[G_N_ELEMENTS(traffics)];
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
        jobs[i] = (Job){simulate, .context = &traffics[i]};
    race(jobs, G_N_ELEMENTS(jobs));
    Table *table = table_new("Simulating 64x64 hand-written programs that send blocks one hop, layout included",
                             "Traffic|Fabric|Hops, millions|Seconds|Million hops a second");
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        table_text(table, "%s", traffics[i].name);
        table_text(table, "%dx%d", traffics[i].width, traffics[i].height);
        table_number(table, (double)traffics[i].hops / 1e6, "");
        table_number(table, jobs[i].seconds, "");
        table_number(table, (double)traffics[i].hops / 1e6 / jobs[i].seconds, "");
    }
    table_finish(table);
}

int main(void)
{
    measure_traffic();
    Table *table = stencil_table();
    for (int side = SIDE; side <= 2 * SIDE; side *= 2)
        add_stencil_row(table, side, side);
    table_finish(table);
    return 0;
}
