/* Runs the SPEs in the order of their clocks, so that modelled time is the same in every run. */
#include "machine.h"

#include <aecute/core.h>

Machine ae_cell = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
unsigned long long ae_spu_work;

static Spe *earliest_ready(void)
{
    Spe *earliest = NULL;
    for (int i = 0; i < AE_CELL_SPES; i++) {
        Spe *spe = ae_cell.spes[i];
        if (spe && spe->state == SPE_READY && (!earliest || spe->clock < earliest->clock))
            earliest = spe;
    }
    return earliest;
}

void ae_cell_drive(void)
{
    for (Spe *spe; (spe = earliest_ready()); ae_cell.turns++) {
        ae_cell.running = spe;
        ae_fiber_resume(spe->fiber);
        ae_cell.running = NULL;
        if (spe->state == SPE_STOPPED || spe->state == SPE_POLLING)
            pthread_cond_signal(&spe->changed);
        if (spe->clock > ae_cell.clock)
            ae_cell.clock = spe->clock;
    }
    pthread_cond_broadcast(&ae_cell.changed);
}

void ae_spe_suspend(Spe *spe, State state)
{
    spe->state = state;
    ae_fiber_yield(spe->fiber);
}

static Spe *running_spe(void)
{
    if (!ae_cell.running)
        ae_stop("an operation of an SPE was called outside spe_context_run");
    return ae_cell.running;
}

Spe *ae_spe_enter(void)
{
    Spe *spe = running_spe();
    ae_trace_span(spe, "work", spe->clock, spe->clock + ae_spu_work);
    spe->clock += ae_spu_work;
    ae_cell.counts.work_cycles += (long long)ae_spu_work;
    ae_spu_work = 0;
    if (earliest_ready() != spe)
        ae_spe_suspend(spe, SPE_READY);
    return spe;
}

void ae_spe_wait_until(Spe *spe, Cycle cycle, bool for_transfer)
{
    if (cycle <= spe->clock)
        return;
    if (for_transfer) {
        ae_trace_span(spe, "stall", spe->clock, cycle);
        ae_cell.counts.stall_cycles += (long long)(cycle - spe->clock);
    }
    spe->clock = cycle;
}

void *ae_spu_allocate(unsigned bytes)
{
    Spe *spe = running_spe();
    size_t start = mfc_ceil128(spe->used);
    if (bytes > AE_LOCAL_STORE - start)
        ae_stop("SPE %d: allocating %u bytes overflows the local store, in which code and data already take %zu of %d",
                spe->number, bytes, start, AE_LOCAL_STORE);
    spe->used = start + bytes;
    return spe->local_store + start;
}

unsigned ae_spu_offset(const void *pointer)
{
    return (unsigned)((const char *)pointer - running_spe()->local_store);
}

void ae_spu_tolerate_races(void)
{
    running_spe()->tolerates_races = true;
}

AeCellCounts ae_cell_counts(void)
{
    pthread_mutex_lock(&ae_cell.lock);
    AeCellCounts counts = ae_cell.counts;
    counts.cycles = (long long)ae_cell.clock;
    pthread_mutex_unlock(&ae_cell.lock);
    return counts;
}
