/* Brings a tile's regions into the local store. What the tile before it left there stays, and the rest is fetched while
 * that tile runs. What one batch cannot hold follows in further batches. */
#include "spe.h"

static AeBounds *box_of(const AeSpe *spe, int when, int region)
{
    return spe->boxes[when] + spe->regions[region].bounds;
}

/* The box that is being fetched. */
static const AeBounds *target_box(const AeSpe *spe)
{
    return box_of(spe, NEXT, spe->fetch.region);
}

static bool exists(const AeSpe *spe, ae_address address, ae_address bytes)
{
    const JobRegion *region = &spe->regions[spe->fetch.region];
    ae_index offset = (ae_index)(address - spe->states[spe->fetch.region].base);
    return !region->table && offset >= region->existing_first && offset + (ae_index)bytes <= region->existing_end;
}

static ae_address address_at(AeSpe *spe, int position)
{
    ae_index indices[AE_MAX_RANK];
    ae_position_indices(&spe->regions[spe->fetch.region], target_box(spe), position, indices);
    return ae_element_address(spe, spe->fetch.region, indices);
}

/* By any tile, since a later one may keep it. */
static bool is_used(const AeSpe *spe, int position)
{
    const JobRegion *leader = &spe->regions[spe->fetch.region];
    ae_index indices[AE_MAX_RANK];
    ae_position_indices(leader, target_box(spe), position, indices);
    AE_WORK(TRIM_CYCLES, 0);
    for (int member = 0; member < leader->members; member++)
        if (spe->stage->uses(spe->inputs, &spe->whole, spe->fetch.region + member, indices))
            return true;
    return false;
}

/* A corner of a box need not exist, but what lies between two elements that are used does. */
static void trim(AeSpe *spe, Run *run)
{
    const JobRegion *region = &spe->regions[run->region];
    if (!(region->use & AE_USE_TRIMMED) ||
        (!region->table && exists(spe, address_at(spe, run->position), (ae_address)run->count * run->stride)))
        return;
    while (run->count && !is_used(spe, run->position + run->count - 1))
        run->count--;
    for (; run->count && !is_used(spe, run->position); run->count--)
        run->position++;
}

/* Whole quadwords, where they exist, save the ragged ends. */
static void add_run(AeSpe *spe, Run run, int width)
{
    run.address = address_at(spe, run.position);
    run.bytes = (run.count - 1) * run.stride + width;
    int before = (int)(run.address % QUADWORD), rounded = (int)round_up(before + run.bytes, QUADWORD);
    if (exists(spe, run.address - before, rounded)) {
        run.address -= before;
        run.skipped = before;
        run.bytes = rounded;
    }
    run.image = ae_batch_add(&spe->gets, run.address, run.bytes);
    spe->runs[spe->fetch.run_count++] = run;
}

/* False if the batch is full before the region is complete. */
static bool add_region(AeSpe *spe)
{
    Fetch *fetch = &spe->fetch;
    const JobRegion *region = &spe->regions[fetch->region];
    const AeBounds *part = spe->fresh + region->bounds;
    ae_index volume = (ae_index)volume_of(region, part);
    if (!volume)
        return true;
    RowShape shape = row_shape(region, target_box(spe), part);
    int width = width_of(region, region->members);
    bool in_runs = is_run(shape.stride, width, true);
    int stride = ae_max_int(in_runs ? (int)shape.stride : width, 1);
    for (; fetch->row < volume / shape.length; fetch->row++, fetch->element = 0)
        while (fetch->element < shape.length) {
            int room = (ae_batch_room(&spe->gets) - 2 * QUADWORD) / stride;
            if (room <= 0)
                return false;
            Run run = {.region = fetch->region,
                       .position =
                           ae_row_position(region, target_box(spe), part, shape, fetch->row) + (int)fetch->element,
                       .count = in_runs ? (int)ae_min(room, shape.length - fetch->element) : 1,
                       .stride = stride};
            fetch->element += run.count;
            AE_WORK(RUN_CYCLES, 0);
            trim(spe, &run);
            if (run.count)
                add_run(spe, run, width);
        }
    return true;
}

static bool is_wanted(const AeSpe *spe, int number)
{
    const JobRegion *region = &spe->regions[number];
    const RegionState *state = &spe->states[number];
    return region->members && region->use & AE_USE_READ && state->is_resident[NEXT] && state->moved != region->rank &&
           !(region->use & USE_LATE) == !spe->fetch.is_late;
}

static void send_batch(AeSpe *spe)
{
    Fetch *fetch = &spe->fetch;
    for (; fetch->region < spe->job->region_count; fetch->region++, fetch->row = 0)
        if (is_wanted(spe, fetch->region) && !add_region(spe))
            break;
    ae_batch_send(&spe->gets);
}

static void receive_all(AeSpe *spe)
{
    for (;; send_batch(spe)) {
        ae_batch_complete(&spe->gets);
        for (const Run *run = spe->runs; run < spe->runs + spe->fetch.run_count; run++) {
            ae_batch_mirror(&spe->gets, run->image, run->address, run->bytes);
            ae_copy_run(spe, run, spe->regions[run->region].members, true);
        }
        spe->fetch.run_count = 0;
        if (spe->fetch.region == spe->job->region_count)
            return;
    }
}

/* It is not empty, and lies within the array's box. */
static bool box_exists(const JobRegion *region, const AeBounds *box)
{
    ae_index first = region->offset, end = region->offset + region->bytes;
    for (int d = 0; d < region->rank; d++) {
        ae_index stride = region->dimensions[d].stride;
        first += ae_min(box[d].first * stride, box[d].last * stride);
        end += ae_max(box[d].first * stride, box[d].last * stride);
    }
    return first >= region->existing_first && end <= region->existing_end;
}

/* The members of a struct exist together, and so follow the first. */
static bool can_hold(const AeSpe *spe, int number, const AeBounds *box)
{
    const JobRegion *region = &spe->regions[number];
    double volume = volume_of(region, box);
    if (!region->members)
        return spe->states[number - 1].is_resident[NEXT];
    return region->capacity && volume <= region->capacity &&
           (!(region->use & USE_UNSURE) || volume == 0 || box_exists(region, box));
}

static void plan_region(AeSpe *spe, int number)
{
    const JobRegion *region = &spe->regions[number];
    RegionState *state = &spe->states[number];
    AeBounds *held = box_of(spe, NOW, number), *box = box_of(spe, NEXT, number), *fresh = spe->fresh + region->bounds;
    clip_box(region, box);
    double volume = volume_of(region, box);
    state->is_resident[NEXT] = can_hold(spe, number, box);
    bool keeps = region->use & USE_KEPT && state->is_resident[NOW] && state->is_resident[NEXT] && volume > 0 &&
                 volume_of(region, held) > 0;
    memcpy(fresh, box, (size_t)region->rank * sizeof *box);
    state->moved = keeps ? fresh_part(region, held, box, fresh) : -1;
    AE_WORK(REGION_CYCLES, 0);
}

void ae_prefetch_tile(AeSpe *spe, const AeTile *tile, bool *has_room)
{
    *has_room = spe->stage->access(spe->inputs, tile, spe->boxes[NEXT]) <= spe->job->local_bytes;
    for (int i = 0; i < spe->job->region_count; i++) {
        plan_region(spe, i);
        *has_room &= spe->states[i].is_resident[NEXT];
    }
    spe->fetch = (Fetch){.is_late = false};
    send_batch(spe);
}

/* Moves the halo to the front of the view. */
static void keep_halo(const AeSpe *spe, int number)
{
    const JobRegion *region = &spe->regions[number];
    const AeBounds *held = box_of(spe, NOW, number), *box = box_of(spe, NEXT, number);
    int moved = spe->states[number].moved;
    ae_index slices = 1, step = region->bytes;
    for (int d = 0; d < region->rank; d++)
        *(d < moved ? &slices : &step) *= d == moved ? 1 : length_of(box[d]);
    ae_index dropped = box[moved].first - held[moved].first;
    ae_index bytes = (ae_min(held[moved].last, box[moved].last) - box[moved].first + 1) * step;
    char *data = spe->states[number].data;
    for (ae_index i = 0; i < slices; i++) {
        memmove(data + i * length_of(box[moved]) * step, data + (i * length_of(held[moved]) + dropped) * step,
                (size_t)bytes);
        charge_copy(bytes);
    }
}

static void set_view(const AeSpe *spe, int number)
{
    const JobRegion *region = &spe->regions[number];
    const RegionState *state = &spe->states[number];
    const AeBounds *box = box_of(spe, NOW, number);
    AeCellView *view = &spe->views[number];
    *view = (AeCellView){.data = state->is_resident[NOW] ? state->data : NULL, .stored = state->stored};
    if (!view->data || volume_of(region, box) == 0)
        return;
    ae_index pitch = 1;
    for (int d = region->rank - 1; d >= 0; d--) {
        view->pitch[d] = pitch;
        view->origin -= box[d].first * pitch;
        pitch *= length_of(box[d]);
    }
    if (view->stored) {
        memset(view->stored, false, (size_t)pitch);
        AE_WORK(0, pitch / QUADWORD + 1);
    }
}

void ae_adopt_tile(AeSpe *spe)
{
    for (int i = 0; i < spe->job->region_count; i++) {
        RegionState *state = &spe->states[i];
        if (state->moved >= 0 && state->moved < spe->regions[i].rank)
            keep_halo(spe, i);
        state->is_resident[NOW] = state->is_resident[NEXT];
        memcpy(box_of(spe, NOW, i), box_of(spe, NEXT, i), (size_t)spe->regions[i].rank * sizeof(AeBounds));
        set_view(spe, i);
    }
    receive_all(spe);
}

void ae_fetch_late(AeSpe *spe)
{
    spe->fetch = (Fetch){.is_late = true};
    send_batch(spe);
    receive_all(spe);
}
