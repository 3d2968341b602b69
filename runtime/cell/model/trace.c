/* AECUTE_TRACE: each SPE's tiles, work, stalls and transfers. */
#include "machine.h"

#include "runtime/core/timeline.h"

static Track track_of(const Spe *spe)
{
    return (Track){"SPE", spe->number, true};
}

static ae_index nanoseconds(Cycle cycles)
{
    return (ae_index)(cycles * 1000 / AE_CELL_MEGAHERTZ);
}

void ae_trace_span(const Spe *spe, const char *name, Cycle begin, Cycle end)
{
    if (begin < end && ae_timeline_is_open())
        ae_timeline_span(track_of(spe), name, nanoseconds(begin), nanoseconds(end));
}

void ae_trace_transfer(const Spe *spe, const Command *command)
{
    const char *name = is_signal(command) ? "signal" : is_get(command) ? "get" : "put";
    if (command->count && ae_timeline_is_open())
        ae_timeline_transfer(track_of(spe), name, nanoseconds(spe->clock), nanoseconds(command->finish),
                             (ae_index)command->bytes, command->count);
}

unsigned long long ae_spu_clock(void)
{
    return ae_spe_enter()->clock;
}

void ae_spu_trace_tile(int rank, const void *tile, unsigned long long begin)
{
    const Spe *spe = ae_spe_enter();
    if (ae_timeline_is_open())
        ae_timeline_tile(track_of(spe), rank, tile, nanoseconds(begin), nanoseconds(spe->clock));
}
