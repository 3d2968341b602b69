/* The life of a fabric: made, run, cleared and freed. */
#include "pipe.h"

#include <stdlib.h>
#include <unistd.h>

AeFabric *ae_fabric_new(const AeMachine *machine)
{
    AeFabric *fabric = ae_sim_allocate(sizeof *fabric);
    ae_sim_choose_machine(fabric, machine);
    fabric->progress.wanted = isatty(STDERR_FILENO);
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

static void begin_run(AeFabric *fabric)
{
    ae_agenda_reset(&fabric->agenda);
    fabric->last_finish = fabric->latest = 0;
    fabric->programs = fabric->finished = 0;
    fabric->ready = fabric->spare_core = NULL;
    fabric->last_ready = &fabric->ready;
    for (const Site *site = fabric->sites; site; site = site->next)
        fabric->programs += site->program != NULL;
    ae_sim_progress_begin_run(fabric);
    ae_sim_wire(fabric);
    ae_pipes_lay(fabric);
}

/* Looks after a run from time to time. The search for a deadlock takes long, so it comes at ever longer gaps. */
typedef struct {
    size_t steps, next_search;
} Watch;

static void watch_steps(AeFabric *fabric, Watch *watch, size_t steps)
{
    watch->steps += steps;
    if (fabric->progress.wanted)
        ae_sim_progress_step(fabric, (int)steps);
    if (watch->steps >= watch->next_search && !fabric->fault) {
        ae_pipes_show(fabric);
        ae_sim_look_for_deadlock(fabric);
        watch->next_search = 2 * watch->steps;
    }
}

/* Until nothing can move, or there is a fault. A program that is ready may add to the next cycle, so it runs first. */
static void simulate(AeFabric *fabric)
{
    enum { FIRST_SEARCH = 1 << 16, SEARCH_PER_PROGRAM = 1024 };
    Watch watch = {0, FIRST_SEARCH + (size_t)fabric->programs * SEARCH_PER_PROGRAM};
    do {
        watch_steps(fabric, &watch, ae_sim_perform_cycle(fabric));
        while (fabric->ready && !fabric->fault) {
            ae_sim_resume_next(fabric);
            watch_steps(fabric, &watch, 1);
        }
    } while (!fabric->fault && ae_agenda_advance(&fabric->agenda));
    ae_pipes_show(fabric);
}

static void end_run(AeFabric *fabric)
{
    for (Site *site = fabric->sites; site; site = site->next)
        ae_sim_stop(site);
    if (fabric->stacks.are_damaged)
        ae_stacks_free(&fabric->stacks);
    ae_sim_account_run(fabric);
    ae_sim_pass_time(fabric, "run", fabric->job ? fabric->job : "programs", fabric->last_finish);
    ae_sim_progress_end_run(fabric);
    ae_pool_reset(&fabric->run_pool);
}

bool ae_fabric_run(AeFabric *fabric)
{
    if (fabric->fault)
        return false;
    begin_run(fabric);
    for (Site *site = fabric->sites; site && !fabric->fault; site = site->next)
        if (site->program)
            ae_sim_start(site);
    simulate(fabric);
    if (!fabric->fault)
        ae_sim_diagnose(fabric);
    end_run(fabric);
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
