/* Puts the simulator's totals in the report. */
#include "report.h"

#include "runtime/core/json.h"

static void write_link(FILE *file, const void *context)
{
    const AeLinkLoad *link = context;
    fprintf(file, "{\"x\": %d, \"y\": %d, \"port\": \"%c\", \"wavelets\": %llu}", link->x, link->y, link->port,
            (unsigned long long)link->wavelets);
}

static void write_pe(FILE *file, const void *context)
{
    const AeMemoryLoad *pe = context;
    fprintf(file, "{\"x\": %d, \"y\": %d, \"bytes\": %zu, \"capacity\": %d}", pe->x, pe->y, pe->bytes,
            AE_PE_DATA_BYTES);
}

static void write_map(FILE *file, const void *fabric)
{
    ae_fabric_write_map(fabric, file);
}

void ae_fabric_report(AeLaunch *launch, const AeFabric *fabric)
{
    AeFabricTotals totals = ae_fabric_totals(fabric);
    ae_report_add(launch, "bytes_in", (ae_index)totals.bytes_in);
    ae_report_add(launch, "bytes_out", (ae_index)totals.bytes_out);
    ae_report_add(launch, "cycles", (ae_index)totals.cycles);
    ae_report_add(launch, "host_cycles", (ae_index)totals.host_cycles);
    ae_report_add(launch, "work_cycles", (ae_index)totals.work_cycles);
    ae_report_add(launch, "stall_cycles", (ae_index)totals.stall_cycles);
    ae_report_add(launch, "idle_cycles", (ae_index)totals.idle_cycles);
    ae_report_add(launch, "wavelets", (ae_index)totals.wavelets);
    ae_report_add(launch, "hops", (ae_index)totals.hops);
    ae_report_max(launch, "pes", totals.pes);
    if (totals.busiest_link.wavelets)
        ae_report_heaviest(launch, "busiest_link", (ae_index)totals.busiest_link.wavelets, write_link,
                           &totals.busiest_link);
    ae_report_heaviest(launch, "fullest_pe", (ae_index)totals.fullest_pe.bytes, write_pe, &totals.fullest_pe);
    ae_report_heaviest(launch, "map", (ae_index)totals.cycles, write_map, fabric);
}
