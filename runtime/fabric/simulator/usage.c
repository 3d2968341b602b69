/* Adds up what programs and links have done. */
#include "simulator.h"

void ae_sim_account_core(const Core *core)
{
    Site *site = core->site;
    AeFabric *fabric = site->fabric;
    fabric->finished++;
    if (core->pe.cycle > fabric->last_finish)
        fabric->last_finish = core->pe.cycle;
    site->usage.work += core->pe.cycle - core->stalled - core->idle;
    site->usage.stall += core->stalled;
}

uint64_t ae_sim_departed(const Site *site, Port port)
{
    const Direction *way = &ae_sim_directions[port];
    const Site *neighbour = ae_sim_site(site->fabric, site->x + way->dx, site->y + way->dy);
    return neighbour ? neighbour->usage.arrived[way->opposite] : 0;
}

static void add_links(AeFabricTotals *totals, const Site *site)
{
    totals->wavelets += site->usage.arrived[PORT_CORE];
    for (Port port = PORT_LEFT; port < PORTS; port++) {
        const Direction *way = &ae_sim_directions[port];
        uint64_t wavelets = site->usage.arrived[port];
        totals->hops += wavelets;
        if (wavelets > totals->busiest_link.wavelets)
            totals->busiest_link =
                (AeLinkLoad){site->x + way->dx, site->y + way->dy, PORT_LETTERS[way->opposite], wavelets};
    }
}

static void add_pe(AeFabricTotals *totals, const Site *site)
{
    totals->pes += site->program != NULL;
    totals->work_cycles += site->usage.work;
    totals->stall_cycles += site->usage.stall;
    if (site->usage.most_bytes > totals->fullest_pe.bytes)
        totals->fullest_pe = (AeMemoryLoad){site->x, site->y, site->usage.most_bytes};
}

void ae_sim_account_run(AeFabric *fabric)
{
    const AeFabricTotals *old = &fabric->totals;
    AeFabricTotals totals = {.cycles = old->cycles + fabric->last_finish,
                             .host_cycles = old->host_cycles,
                             .bytes_in = old->bytes_in,
                             .bytes_out = old->bytes_out};
    for (Site *site = fabric->sites; site; site = site->next) {
        for (Port port = PORT_CORE; port < PORTS; port++)
            site->usage.arrived[port] += site->wires->arriving[port].wavelets;
        site->wires = NULL;
        add_links(&totals, site);
        if (!site->is_host)
            add_pe(&totals, site);
    }
    totals.idle_cycles = (uint64_t)totals.pes * totals.cycles - totals.work_cycles - totals.stall_cycles;
    fabric->totals = totals;
}
