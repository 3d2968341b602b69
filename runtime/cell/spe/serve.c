/* The main loop of an SPE. The PPE speaks only to the first, which starts the others, collects their results and
 * answers: one round trip for all the launches that it has queued. */
#include "tiles.h"

#ifdef AECUTE_CELL_SDK
#include <malloc.h>
#endif

_Static_assert(sizeof(Run) + PUT_ELEMENT_BYTES <= GET_ELEMENT_BYTES, "the PPE counts on this");
_Static_assert(sizeof(RegionState) + sizeof(AeCellView) + 2 * (size_t)QUADWORD <= REGION_STATE_BYTES, "and on this");

/* Whole quadwords. */
static void transfer(void *local, ae_address address, ae_index bytes, bool is_put)
{
    for (ae_index done = 0; done < bytes; done += MFC_MAX_DMA_SIZE) {
        unsigned piece = (unsigned)ae_min(bytes - done, MFC_MAX_DMA_SIZE);
        if (is_put)
            mfc_put((char *)local + done, address + (ae_address)done, piece, TAG_CONTROL, 0, 0);
        else
            mfc_get((char *)local + done, address + (ae_address)done, piece, TAG_CONTROL, 0, 0);
    }
    wait_for_tag(TAG_CONTROL);
}

static void *fetched(AeSpe *spe, ae_address address, ae_index bytes)
{
    void *local = ae_local_reserve(spe, bytes);
    transfer(local, address, bytes, false);
    return local;
}

/* Signal 2 of the SPEs from `first` up to `end`. */
static void send(AeSpe *spe, int first, int end, uint32_t value)
{
    SignalWord *word = ae_local_reserve(spe, sizeof *word);
    word->value = value;
    for (int i = first; i < end; i++)
        mfc_sndsig(&word->value, spe->job->signals[i][1], TAG_CONTROL, 0, 0);
    wait_for_tag(TAG_CONTROL);
    ae_local_release(spe, word);
}

static void lay_out(AeSpe *spe)
{
    const Job *job = spe->job;
    ae_index bounds_bytes = job->bounds_count * (ae_index)sizeof(AeBounds);
    AeBounds **tables[BOX_TABLES] = {&spe->tile_boxes[NOW], &spe->tile_boxes[NEXT], &spe->boxes[NOW], &spe->boxes[NEXT],
                                     &spe->fresh};
    for (int i = 0; i < BOX_TABLES; i++)
        *tables[i] = ae_local_reserve(spe, bounds_bytes);
    spe->views = ae_local_reserve(spe, job->region_count * (ae_index)sizeof *spe->views);
    spe->states = ae_local_reserve(spe, job->region_count * (ae_index)sizeof *spe->states);
    for (int i = 0; i < job->region_count; i++) {
        const JobRegion *region = &spe->regions[i];
        ae_index elements = region->capacity + region->window;
        RegionState *state = &spe->states[i];
        *state =
            (RegionState){.data = ae_local_reserve(spe, elements * region->bytes), .base = region->bases[spe->number]};
        if (needs_mark_bytes(region))
            state->stored = ae_local_reserve(spe, elements);
    }
    for (int i = 0; i < job->region_count; i += spe->regions[i].members)
        if (spe->regions[i].window)
            ae_window_start(spe, i);
    ae_fetch_start(spe, &spe->fetch, job->gets, TAG_GET);
    ae_batch_start(spe, &spe->puts, job->puts, TAG_PUT);
    ae_cache_start(spe);
    ae_edges_start(spe);
    spe->scratch_free = job->scratch + (ae_address)spe->number * SCRATCH_BYTES;
    memcpy(spe->whole.first, job->schedule.first, sizeof spe->whole.first);
    memcpy(spe->whole.end, job->schedule.end, sizeof spe->whole.end);
}

static ae_address results_address(const Job *job, int number)
{
    return job->payload + (ae_address)(payload_bytes(job) + (ae_index)number * job->totals_bytes);
}

static void collect(AeSpe *spe, void *totals, void *results)
{
    const Job *job = spe->job;
    ae_wait_for_bits(spe, (1U << job->schedule.workers) - 2);
    for (int i = 0; job->totals_bytes && i < job->schedule.workers; i++) {
        if (i)
            transfer(results, results_address(job, i), job->totals_bytes, false);
        spe->stage->merge(spe->inputs, totals, results);
    }
    transfer(totals, results_address(job, 0), job->totals_bytes, true);
}

static void run_job(AeSpe *spe)
{
    const Job *job = spe->job;
    char *payload = fetched(spe, job->payload, payload_bytes(job));
    spe->regions = (JobRegion *)payload;
    spe->inputs = payload + regions_bytes(job);
    void *results = ae_local_reserve(spe, job->totals_bytes), *partials = ae_local_reserve(spe, job->totals_bytes);
    lay_out(spe);
    ae_run_tiles(spe, results, partials);
    if (spe->number == 0) {
        collect(spe, payload + regions_bytes(job) + job->inputs_bytes, results);
    } else {
        transfer(results, results_address(job, spe->number), job->totals_bytes, true);
        send(spe, 0, 1, 1U << spe->number);
    }
}

/* False if the order is to end. */
static bool obey(AeSpe *spe, const AeSpeStage *const *stages, ae_address jobs, uint32_t order)
{
    char *arena = spe->arena_free;
    spe->job = fetched(spe, jobs + (order == ORDER_END ? 0 : (order - 1) * sizeof(Job)), sizeof(Job));
    if (spe->number == 0)
        send(spe, 1, order == ORDER_END ? spe->job->spes : spe->job->schedule.workers, order);
    if (order == ORDER_END)
        return false;
    spe->stage = stages[spe->job->stage];
    run_job(spe);
    ae_local_release(spe, arena);
    return true;
}

int ae_spe_serve(const AeSpeStage *const *stages, unsigned long long argp)
{
    char *arena = ae_spu_allocate(ARENA_BYTES);
    AeSpe spe = {.arena_free = arena, .arena_end = arena + ARENA_BYTES};
    /* Lines and boxes take in bytes that other tiles store, and that this one never uses. */
    ae_spu_tolerate_races();
    Seat seat = *(Seat *)fetched(&spe, argp, sizeof seat);
    ae_local_release(&spe, arena);
    spe.number = (int)seat.number;
    spu_write_out_intr_mbox(0);
    while (spe.number)
        if (!obey(&spe, stages, seat.jobs, spu_read_signal2()))
            return 0;
    for (;; spu_write_out_intr_mbox(0)) {
        uint32_t last = spu_read_in_mbox();
        for (uint32_t order = last == ORDER_END ? last : 1; order <= last; order++)
            if (!obey(&spe, stages, seat.jobs, order))
                return 0;
    }
}
