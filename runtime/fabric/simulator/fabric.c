/* The life of a fabric: made, run, cleared and freed. */
#include "simulator.h"

#include <stdlib.h>

AeFabric *ae_fabric_new(const AeMachine *machine)
{
    AeFabric *fabric = ae_sim_allocate(sizeof *fabric);
    ae_sim_choose_machine(fabric, machine);
    fabric->grid =
        ae_sim_allocate((size_t)(fabric->machine.width + 2) * (size_t)fabric->machine.height * sizeof(Site *));
    fabric->last_site = &fabric->sites;
    return fabric;
}

void ae_fabric_clear(AeFabric *fabric)
{
    for (Site *site = fabric->sites; site; site = site->next) {
        ae_sim_release(site, &site->symbols, NULL);
        *grid_cell(fabric, site->x, site->y) = NULL;
    }
    ae_pool_reset(&fabric->layout_pool);
    fabric->sites = NULL;
    fabric->last_site = &fabric->sites;
    fabric->color_count = fabric->host_channels = 0;
    fabric->totals = (AeFabricTotals){0};
    if (fabric->fault != AE_FAULT_MACHINE) {
        fabric->fault = AE_NO_FAULT;
        fabric->diagnosis[0] = '\0';
    }
}

void ae_fabric_free(AeFabric *fabric)
{
    if (!fabric)
        return;
    ae_fabric_clear(fabric);
    ae_pool_free(&fabric->layout_pool);
    ae_pool_free(&fabric->run_pool);
    ae_agenda_free(&fabric->agenda);
    ae_stacks_free(&fabric->stacks);
    free(fabric->grid);
    free(fabric);
}

static void count_hops(AeFabric *fabric, const Site *site)
{
    for (Port port = PORT_LEFT; site->wires && port < PORTS; port++)
        fabric->totals.hops += site->wires->arriving[port].wavelets;
}

bool ae_fabric_run(AeFabric *fabric)
{
    if (fabric->fault)
        return false;
    ae_agenda_reset(&fabric->agenda);
    fabric->last_finish = 0;
    ae_sim_wire(fabric);
    for (Site *site = fabric->sites; site && !fabric->fault; site = site->next)
        if (site->program)
            ae_sim_start(site);
    ae_sim_simulate(fabric);
    if (!fabric->fault)
        ae_sim_diagnose(fabric);
    for (Site *site = fabric->sites; site; site = site->next) {
        ae_sim_stop(site);
        count_hops(fabric, site);
        site->wires = NULL;
    }
    fabric->totals.cycles += fabric->last_finish;
    ae_pool_reset(&fabric->run_pool);
    return !fabric->fault;
}

AeMachine ae_fabric_machine(const AeFabric *fabric)
{
    return fabric->machine;
}

AeFault ae_fabric_fault(const AeFabric *fabric)
{
    return fabric->fault;
}

const char *ae_fabric_diagnosis(const AeFabric *fabric)
{
    return fabric->diagnosis;
}

AeFabricTotals ae_fabric_totals(const AeFabric *fabric)
{
    return fabric->totals;
}
