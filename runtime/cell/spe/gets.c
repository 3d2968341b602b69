/* Gives a tile its resident regions. What the tile before it left in the local store stays, and the rest is fetched
 * while that tile runs. */
#include "spe.h"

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
    AeBounds *box = spe->tile_boxes[NEXT] + region->bounds;
    AE_WORK(REGION_CYCLES, 0);
    clip_box(region, box);
    state->is_resident[NEXT] = can_hold(spe, number, box);
    if (!state->is_resident[NEXT])
        return;
    copy_box(region, box_of(spe, NEXT, number), box);
    ae_view_plan(spe, number, region->use & USE_KEPT && state->is_resident[NOW]);
}

static void send_gets(AeSpe *spe, const AeTile *tile, bool is_late)
{
    for (int i = 0; i < spe->job->region_count; i++) {
        const JobRegion *region = &spe->regions[i];
        RegionState *state = &spe->states[i];
        if (region->members && region->use & AE_USE_READ && state->is_resident[NEXT] && state->moved != region->rank &&
            !(region->use & USE_LATE) == !is_late && ae_needs_memory(spe, i, tile, false))
            state->fetcher = &spe->fetch;
    }
    ae_fetch_send(spe, &spe->fetch);
}

void ae_prefetch_tile(AeSpe *spe, const AeTile *tile, bool *has_room)
{
    *has_room = spe->stage->access(spe->inputs, tile, spe->tile_boxes[NEXT]) <= spe->job->local_bytes;
    for (int i = 0; i < spe->job->region_count; i++) {
        plan_region(spe, i);
        *has_room &= spe->states[i].is_resident[NEXT];
    }
    send_gets(spe, tile, false);
}

void ae_adopt_tile(AeSpe *spe)
{
    memcpy(spe->tile_boxes[NOW], spe->tile_boxes[NEXT], (size_t)spe->job->bounds_count * sizeof(AeBounds));
    for (int i = 0; i < spe->job->region_count; i++) {
        RegionState *state = &spe->states[i];
        state->is_resident[NOW] = state->is_resident[NEXT];
        if (state->is_resident[NOW])
            ae_view_advance(spe, i);
    }
    ae_fetch_receive(spe, &spe->fetch);
}

void ae_fetch_late(AeSpe *spe, const AeTile *tile)
{
    bool has_late = false;
    for (int i = 0; i < spe->job->region_count; i++)
        has_late |= spe->regions[i].use & USE_LATE && ae_needs_memory(spe, i, tile, false);
    if (!has_late)
        return;
    ae_puts_complete(spe);
    ae_cache_empty(spe);
    send_gets(spe, tile, true);
    ae_fetch_receive(spe, &spe->fetch);
}
