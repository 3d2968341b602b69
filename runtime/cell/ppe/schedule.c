/* Orders the tiles of a band and deals them out. Tiles that depend on each other go to one SPE, unless that would leave
 * SPEs idle; then lines of tiles form a pipeline. */
#include "ppe.h"

#include "runtime/core/dealing.h"

/* Enough to even out a triangle, and few enough that halos are seldom fetched twice. */
enum { CHUNKS_FOR_AN_SPE = 4 };

double ae_band_work(const AeBand *band)
{
    return band->work * ae_band_iterations(band);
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
    } else if (launch->weights) {
        schedule->chunks = ae_min(schedule->chunks, MOST_DEALT);
    } else if (!carrying && gains_from_neighbours) {
        schedule->chunks = ae_min(schedule->chunks, (ae_index)launch->spes * CHUNKS_FOR_AN_SPE);
    }
    schedule->workers = (int)ae_min(schedule->chunks, launch->spes);
    launch->job->is_ordered = carrying || sums(launch);
    ae_order_regions(launch);
}

void ae_deal_chunks(const Launch *launch)
{
    Job *job = launch->job;
    const Schedule *schedule = &job->schedule;
    job->is_dealt = launch->weights != NULL;
    if (!job->is_dealt)
        return;
    double weights[MOST_DEALT] = {0};
    for (ae_index i = 0, chunk = 0; i < schedule->end[0] - schedule->first[0]; i++) {
        chunk += i / schedule->size[0] == chunk_start(schedule, chunk + 1);
        weights[chunk] += launch->weights[i];
    }
    ae_deal(weights, (int)schedule->chunks, schedule->workers, job->owners);
}
