/* AECUTE_TRACE: a track for the host's loads, runs and reads, and one for each of the first PEs, in modelled time. */
#include "simulator.h"

#include "runtime/core/timeline.h"

enum { TRACED_PES = 256, NAME_BYTES = 128 };

static ae_index nanoseconds(const AeFabric *fabric, uint64_t cycle)
{
    return (ae_index)((fabric->clock + cycle) * 1000 / AE_CLOCK_MHZ);
}

int ae_sim_trace_track(const Site *site)
{
    int number = site->y * site->fabric->machine.width + site->x;
    return !site->is_host && number < TRACED_PES && ae_timeline_is_open() ? number + 1 : 0;
}

static void add_span(const Core *core, const char *name, uint64_t begin, uint64_t end)
{
    const Site *site = core->site;
    char kind[NAME_BYTES];
    (void)snprintf(kind, sizeof kind, "PE (%d, %d), track", site->x, site->y);
    if (begin < end)
        ae_timeline_span((Track){kind, core->track, true}, name, nanoseconds(site->fabric, begin),
                         nanoseconds(site->fabric, end));
}

void ae_sim_trace_work(Core *core)
{
    add_span(core, "work", core->traced, core->pe.cycle);
    core->track = ae_timeline_is_open() ? core->track : 0;
}

void ae_sim_trace_wait(Core *core, const AeTransfer *transfer, uint64_t end)
{
    if (!core->serving) {
        char name[NAME_BYTES];
        (void)snprintf(name, sizeof name, "%s on %s", transfer->sends ? "send" : "receive",
                       core->site->program->sockets[transfer->socket].name);
        add_span(core, "stall", core->pe.cycle, end);
        add_span(core, name, core->pe.cycle, end);
    }
    ae_sim_trace_work(core);
    core->traced = end;
}

void ae_sim_pass_time(AeFabric *fabric, const char *verb, const char *object, uint64_t cycles)
{
    if (ae_timeline_is_open()) {
        char name[NAME_BYTES];
        (void)snprintf(name, sizeof name, "%s %s", verb, object);
        ae_timeline_span((Track){"Host, track", 0, true}, name, nanoseconds(fabric, 0), nanoseconds(fabric, cycles));
    }
    fabric->clock += cycles;
}
