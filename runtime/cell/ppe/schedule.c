/* Orders the tiles of a band and deals them out. Tiles that depend on each other go to one SPE, unless that would leave
 * SPEs idle; then lines of tiles form a pipeline. */
#include "ppe.h"

/* Enough to even out a triangle, and few enough that halos are seldom fetched twice. */
enum { CHUNKS_FOR_AN_SPE = 4 };

double ae_band_work(const AeBand *band)
{
    double work = band->work;
    for (int axis = 0; axis < band->rank; axis++)
        work *= (double)band->axes[axis].end - (double)band->axes[axis].first;
    return work;
}

static bool sums(const Launch *launch)
{
    for (int i = 0; i < launch->stage->array_count; i++)
        if (launch->arrays[i].flags & AE_ARRAY_SUMMED)
            return true;
    return false;
}

static bool carries(const Launch *launch, int axis)
{
    return launch->band->axes[axis].carries && launch->job->schedule.count[axis] > 1;
}

/* The independent axes, with `walk` last; then those that carry. Returns how many are independent. */
static int order_axes(const Launch *launch, int walk)
{
    Schedule *schedule = &launch->job->schedule;
    int placed = 0;
    for (int axis = 0; axis < schedule->rank; axis++)
        if (!carries(launch, axis) && axis != walk)
            schedule->order[placed++] = axis;
    if (walk < schedule->rank && !carries(launch, walk))
        schedule->order[placed++] = walk;
    int independent = placed;
    for (int axis = 0; axis < schedule->rank; axis++)
        if (carries(launch, axis))
            schedule->order[placed++] = axis;
    return independent;
}

void ae_schedule_tiles(const Launch *launch, const ae_index *sizes, int walk, bool gains_from_neighbours)
{
    Schedule *schedule = &launch->job->schedule;
    *schedule = (Schedule){.rank = launch->band->rank, .tiles = 1, .chunks = 1};
    for (int axis = 0; axis < schedule->rank; axis++) {
        schedule->first[axis] = launch->band->axes[axis].first;
        schedule->end[axis] = launch->band->axes[axis].end;
        schedule->size[axis] = sizes[axis];
        schedule->count[axis] = (schedule->end[axis] - schedule->first[axis] - 1) / sizes[axis] + 1;
        if (__builtin_mul_overflow(schedule->tiles, schedule->count[axis], &schedule->tiles))
            schedule->tiles = AE_NO_BOUND;
    }
    int independent = order_axes(launch, walk), carrying = schedule->rank - independent;
    for (int i = 0; i < independent && schedule->tiles < AE_NO_BOUND; i++)
        schedule->chunks *= schedule->count[schedule->order[i]];
    if (carrying >= 2 && schedule->chunks < launch->spes && schedule->tiles < AE_NO_BOUND) {
        schedule->pipeline = schedule->count[schedule->order[independent]];
        schedule->chunks *= schedule->pipeline;
    } else if (!carrying && gains_from_neighbours) {
        schedule->chunks = ae_min(schedule->chunks, (ae_index)launch->spes * CHUNKS_FOR_AN_SPE);
    }
    schedule->workers = (int)ae_min(schedule->chunks, launch->spes);
    launch->job->is_ordered = carrying || sums(launch);
    ae_order_regions(launch);
}
