/* Brings the fresh parts of boxes into the local store, by DMA lists. What one batch cannot hold follows in more. */
#include "spe.h"

void ae_fetch_start(AeSpe *spe, Fetch *fetch, BatchSize capacity, unsigned tag)
{
    *fetch = (Fetch){.region = spe->job->region_count};
    ae_batch_start(spe, &fetch->batch, capacity, tag);
    fetch->runs = ae_local_reserve(spe, capacity.elements * (ae_index)sizeof *fetch->runs);
}

static bool exists(const AeSpe *spe, int number, ae_address address, ae_address bytes)
{
    const JobRegion *region = &spe->regions[number];
    ae_index offset = (ae_index)(address - spe->states[number].base);
    return !region->table && offset >= region->existing_first && offset <= region->existing_end - (ae_index)bytes;
}

static ae_address address_of(AeSpe *spe, const Run *run)
{
    ae_index indices[AE_MAX_RANK];
    ae_position_indices(&spe->regions[run->region], box_of(spe, NEXT, run->region), run->position, indices);
    return ae_element_address(spe, run->region, indices);
}

/* By any tile, since a later one may keep it. */
static bool is_used(const AeSpe *spe, int number, int position)
{
    const JobRegion *leader = &spe->regions[number];
    ae_index indices[AE_MAX_RANK];
    ae_position_indices(leader, box_of(spe, NEXT, number), position, indices);
    AE_WORK(TRIM_CYCLES, 0);
    for (int member = 0; member < leader->members; member++)
        if (spe->stage->uses(spe->inputs, &spe->whole, number + member, indices))
            return true;
    return false;
}

/* A corner of a box need not exist, but what lies between two elements that are used does. */
static void trim(AeSpe *spe, Run *run)
{
    const JobRegion *region = &spe->regions[run->region];
    if (!(region->use & AE_USE_TRIMMED) ||
        (!region->table && exists(spe, run->region, address_of(spe, run), (ae_address)run->count * run->stride)))
        return;
    while (run->count && !is_used(spe, run->region, run->position + run->count - 1))
        run->count--;
    for (; run->count && !is_used(spe, run->region, run->position); run->count--)
        run->position++;
}

/* Whole quadwords, where they exist, save the ragged ends. */
static void add_run(AeSpe *spe, Fetch *fetch, Run run, int width)
{
    run.address = address_of(spe, &run);
    run.bytes = (run.count - 1) * run.stride + width;
    int before = (int)(run.address % QUADWORD), rounded = (int)round_up(before + run.bytes, QUADWORD);
    if (exists(spe, run.region, run.address - before, rounded)) {
        run.address -= before;
        run.skipped = before;
        run.bytes = rounded;
    }
    run.image = ae_batch_add(&fetch->batch, run.address, run.bytes);
    fetch->runs[fetch->run_count++] = run;
}

/* False if the batch is full before the region is complete. */
static bool add_region(AeSpe *spe, Fetch *fetch)
{
    const JobRegion *region = &spe->regions[fetch->region];
    const AeBounds *box = box_of(spe, NEXT, fetch->region), *part = spe->fresh + region->bounds;
    ae_index volume = (ae_index)volume_of(region, part);
    if (!volume)
        return true;
    RowShape shape = row_shape(region, box, part);
    int width = width_of(region, region->members);
    bool in_runs = is_run(shape.stride, width, true);
    int stride = ae_max_int(in_runs ? (int)shape.stride : width, 1);
    for (; fetch->row < volume / shape.length; fetch->row++, fetch->element = 0)
        while (fetch->element < shape.length) {
            int room = (ae_batch_room(&fetch->batch) - 2 * QUADWORD) / stride;
            if (room <= 0)
                return false;
            Run run = {.region = fetch->region,
                       .position = ae_row_position(region, box, part, shape, fetch->row) + (int)fetch->element,
                       .count = in_runs ? (int)ae_min(room, shape.length - fetch->element) : 1,
                       .stride = stride};
            fetch->element += run.count;
            AE_WORK(RUN_CYCLES, 0);
            trim(spe, &run);
            if (run.count)
                add_run(spe, fetch, run, width);
        }
    return true;
}

static void send_batch(AeSpe *spe, Fetch *fetch)
{
    for (; fetch->region < spe->job->region_count; fetch->region++, fetch->row = 0) {
        RegionState *state = &spe->states[fetch->region];
        if (state->fetcher != fetch)
            continue;
        if (!add_region(spe, fetch))
            break;
        state->fetcher = NULL;
    }
    ae_batch_send(&fetch->batch);
}

void ae_fetch_send(AeSpe *spe, Fetch *fetch)
{
    fetch->region = 0;
    fetch->row = fetch->element = 0;
    send_batch(spe, fetch);
}

void ae_fetch_receive(AeSpe *spe, Fetch *fetch)
{
    for (;; send_batch(spe, fetch)) {
        ae_batch_complete(&fetch->batch);
        for (const Run *run = fetch->runs; run < fetch->runs + fetch->run_count; run++) {
            ae_batch_mirror(&fetch->batch, run->image, run->address, run->bytes);
            ae_copy_run(spe, run, spe->regions[run->region].members, true);
        }
        fetch->run_count = 0;
        if (fetch->region == spe->job->region_count)
            return;
    }
}

void ae_fetch_abandon(AeSpe *spe, Fetch *fetch)
{
    ae_batch_complete(&fetch->batch);
    if (fetch->region < spe->job->region_count)
        spe->states[fetch->region].fetcher = NULL;
    fetch->region = spe->job->region_count;
    fetch->run_count = 0;
}
