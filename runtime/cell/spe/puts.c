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
    ae_position_indices(region, box_of(spe, NOW, number), position, indices);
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

/* How many of the first `members` have the element marked. */
static int marks_at(const AeSpe *spe, int number, int members, int position)
{
    int marks = 0;
    for (int member = 0; member < members; member++)
        marks += spe->states[number + member].stored[position];
    return marks;
}

static bool has_gaps(const JobRegion *leader, int members)
{
    int bytes = 0;
    for (int member = 0; member < members; member++)
        bytes += leader[member].bytes;
    return bytes != width_of(leader, members);
}

/* Elements of which all members are marked go whole, and the others member by member. */
static void put_marked(AeSpe *spe, int number, int members, int position, int count, ae_index stride)
{
    bool may_join = !has_gaps(&spe->regions[number], members);
    AE_WORK(members * (count / QUADWORD + 1), 0);
    for (int end = position + count; position < end;) {
        int first = position, marks = marks_at(spe, number, members, first);
        while (position < end && marks_at(spe, number, members, position) == marks)
            position++;
        if (marks == members && may_join)
            put_elements(spe, number, members, first, position - first, stride);
        else
            for (int member = 0; marks && member < members; member++)
                put_marked(spe, number + member, 1, first, position - first, stride);
    }
}

void ae_put_views(AeSpe *spe, int leader)
{
    const JobRegion *region = &spe->regions[leader];
    const AeBounds *box = box_of(spe, NOW, leader);
    int volume = (int)volume_of(region, box);
    if (!volume)
        return;
    RowShape shape = row_shape(region, box, box);
    for (int position = 0; position < volume; position += (int)shape.length)
        (has_marks(region) ? put_marked : put_elements)(spe, leader, region->members, position, (int)shape.length,
                                                        shape.stride);
}

void ae_put_tile(AeSpe *spe, const AeTile *tile)
{
    for (int i = 0; i < spe->job->region_count; i += spe->regions[i].members)
        if (spe->regions[i].use & AE_USE_WRITTEN && spe->states[i].is_resident[NOW] &&
            ae_needs_memory(spe, i, tile, true))
            ae_put_views(spe, i);
}
