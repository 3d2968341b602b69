/* Writes back exactly the bytes that a tile has stored. They leave while the next tile runs. */
#include "spe.h"

void ae_puts_complete(AeSpe *spe)
{
    ae_batch_complete(&spe->puts);
    memset(spe->cache.leaving, 0, sizeof spe->cache.leaving);
}

int ae_puts_make_room(AeSpe *spe)
{
    if (spe->puts.is_sent || ae_batch_room(&spe->puts) < AE_CELL_LINE)
        ae_puts_complete(spe);
    return ae_batch_room(&spe->puts);
}

/* `count` adjacent elements of a row, from `position` on, whose members have no gap between them. */
static void put_elements(AeSpe *spe, int number, int members, int position, int count, ae_index stride)
{
    const JobRegion *region = &spe->regions[number];
    int width = width_of(region, members);
    ae_index indices[AE_MAX_RANK];
    ae_position_indices(region, spe->boxes[NOW] + region->bounds, position, indices);
    Run run = {.address = ae_element_address(spe, number, indices), .region = number, .stride = width};
    for (run.position = position; run.position < position + count; run.position += run.count) {
        int room = ae_puts_make_room(spe) / width;
        run.count = is_run(stride, width, false) ? ae_min_int(room, position + count - run.position) : 1;
        run.bytes = run.count * width;
        run.image = ae_batch_add(&spe->puts, run.address, run.bytes);
        ae_copy_run(spe, &run, members, false);
        ae_batch_mirror(&spe->puts, run.image, run.address, run.bytes);
        run.address += (ae_address)(run.count * stride);
        AE_WORK(RUN_CYCLES, 0);
    }
}

static void put_marked(AeSpe *spe, int number, int position, RowShape shape)
{
    const bool *stored = spe->states[number].stored;
    int end = position + (int)shape.length;
    AE_WORK(shape.length / QUADWORD + 1, 0);
    while (position < end) {
        int first = position;
        while (position < end && stored[position] == stored[first])
            position++;
        if (stored[first])
            put_elements(spe, number, 1, first, position - first, shape.stride);
    }
}

void ae_put_tile(AeSpe *spe)
{
    for (int i = 0; i < spe->job->region_count; i++) {
        const JobRegion *region = &spe->regions[i];
        const AeBounds *box = spe->boxes[NOW] + region->bounds;
        if (!(region->use & AE_USE_WRITTEN) || !spe->states[i].is_resident[NOW] || volume_of(region, box) == 0)
            continue;
        RowShape shape = row_shape(region, box, box);
        for (int position = 0, end = (int)volume_of(region, box); position < end; position += (int)shape.length)
            if (region->use & AE_USE_MARKED)
                put_marked(spe, i, position, shape);
            else if (region->members)
                put_elements(spe, i, region->members, position, (int)shape.length, shape.stride);
    }
}
