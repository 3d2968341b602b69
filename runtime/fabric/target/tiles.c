/* Lays a band out on the fabric: which axes lie along the fabric's, and tiles that use many PEs and fit their memory.
 */
#include "job.h"
#include "orders.h"
#include "stream.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_WORK = 512,             /* operations in a tile, below which its orders would cost more than its work */
    LARGEST_UNINSPECTED = 4096,   /* bytes of a region that is better multicast whole than cut down for each tile */
    LARGEST_WEIGHTS = 1024,       /* the same, for one that the tiles share as a halo */
    TILES_FOR_A_STREAM = 64,      /* of a ragged batch */
    LONGEST_BACKLOG = 4096,       /* tiles in a pass that streams */
    LEAST_ROOM_FOR_STRIPS = 4096, /* bytes */
    WAVEFRONT_TILE = 32,          /* the least extent on an axis of a wavefront: each wave is a trip to the host */
};

static ae_index extent_of(const AeAxis *axis)
{
    return axis->end - axis->first;
}

/* Returns its elements. */
static double clip(const AeArray *array, unsigned wrapped, AeSpan *spans)
{
    double elements = 1;
    for (int d = 0; d < array->rank; d++) {
        if (!(wrapped >> d & 1))
            spans[d] = spans_met(spans[d], (AeSpan){array->dimensions[d].first, array->dimensions[d].last});
        elements *=
            spans[d].last < spans[d].first ? 0 : (double)((uint64_t)spans[d].last - (uint64_t)spans[d].first) + 1;
    }
    for (int d = 0; d < array->rank && elements == 0; d++)
        spans[d] = (AeSpan){0, -1};
    return elements;
}

static double narrow(const AeArray *array, AeSpan *spans, const AeSpan *inspected)
{
    for (int d = 0; d < array->rank; d++)
        spans[d] = (AeSpan){ae_max(spans[d].first, inspected[d].first), ae_min(spans[d].last, inspected[d].last)};
    return clip(array, 0, spans);
}

/* What is left of a PE's memory beside `allocated` and what every tile needs. */
static double room_beside(const Job *job, ae_index allocated)
{
    const AeFabricStage *stage = job->stage;
    return (double)AE_PE_DATA_BYTES - (double)allocated - 2.0 * stage->totals_bytes -
           (double)ae_orders_least_bytes(job);
}

/* The tiles at a guarded border use fewer of a filter's weights, which makes those look like a halo. */
static bool is_better_whole(const AeRegion *region, const AeArray *array)
{
    double bytes = array->bytes;
    for (int d = 0; d < array->rank; d++)
        bytes *= (double)array->dimensions[d].last - (double)array->dimensions[d].first + 1;
    return region->use == AE_REGION_READ && !region->wrapped && region->sharing[0] == AE_HALO &&
           bytes <= LARGEST_WEIGHTS;
}

double ae_job_regions(const Job *job, const AeTile *tile, AeSpan *spans)
{
    const AeFabricStage *stage = job->stage;
    AeTile strip = strip_of(*tile, job->strips);
    double room = room_beside(job, job->strips.length ? stage->access(job->inputs, &strip, spans) : 0);
    ae_index allocated = stage->access(job->inputs, tile, spans);
    room -= job->strips.length ? 0 : (double)allocated;
    if (stage->allocates_more)
        room -= AE_PE_DATA_BYTES / 2.0;
    if (job->panel)
        room = ae_first_panels(job, tile, spans) ? room - (double)ae_panels_bytes(stage->region_count) : -INFINITY;
    AeSpan *inspected = job->inspected;
    if (job->inspects)
        stage->inspect(job->inputs, tile, memcpy(inspected, spans, (size_t)job->span_count * sizeof *spans));
    for (int i = 0; i < stage->region_count; i++) {
        const AeArray *array = region_array(job, i);
        for (int d = 0; is_better_whole(&stage->regions[i], array) && d < array->rank; d++)
            spans[d] = (AeSpan){-AE_UNBOUNDED, AE_UNBOUNDED};
        double elements =
            is_paneled(job, i) ? ae_panel_elements(job, i, spans) : clip(array, stage->regions[i].wrapped, spans);
        if (job->inspects && !stage->regions[i].wrapped && elements * array->bytes > LARGEST_UNINSPECTED)
            elements = narrow(array, spans, inspected);
        room -= elements * (array->bytes + ((stage->regions[i].use & AE_REGION_MARKED) != 0));
        spans += array->rank;
        inspected += array->rank;
    }
    return room;
}

double ae_job_probe(const Job *job, const AeTiling *tiling, AeSpan *spans)
{
    const AeBand *band = tiling->band;
    int probes = 1;
    for (int axis = 0; axis < band->rank; axis++)
        probes *= 3;
    double room = INFINITY;
    for (int i = 0; i < probes; i++) {
        AeTile tile = {0};
        for (int axis = 0, digits = i; axis < band->rank; axis++, digits /= 3) {
            ae_index slack = extent_of(&band->axes[axis]) - tiling->size[axis];
            tile.first[axis] = band->axes[axis].first + (digits % 3 == 2 ? slack : digits % 3 * (slack / 2));
            tile.end[axis] = tile.first[axis] + tiling->size[axis];
        }
        double left = ae_job_regions(job, &tile, spans);
        room = left < room ? left : room;
    }
    return room;
}

/* Halves the extent that frees most memory, of those that the user left open if that helps. False if none is above 1.
 */
static bool shrink(Job *job, const bool *open, double room, AeSpan *spans)
{
    int best = NO_AXIS;
    double best_room = 0;
    bool best_is_free = false;
    for (int axis = 0; axis < job->tiling.band->rank; axis++) {
        if (job->tiling.size[axis] == 1)
            continue;
        AeTiling smaller = job->tiling;
        smaller.size[axis] = parts(smaller.size[axis], 2);
        double left = ae_job_probe(job, &smaller, spans);
        bool is_free = open[axis] && left > room;
        if (best == NO_AXIS || is_free > best_is_free || (is_free == best_is_free && left > best_room)) {
            best = axis;
            best_room = left;
            best_is_free = is_free;
        }
    }
    if (best != NO_AXIS)
        job->tiling.size[best] = parts(job->tiling.size[best], 2);
    return best != NO_AXIS;
}

double ae_tile_work(const AeTiling *tiling)
{
    double work = tiling->band->work;
    for (int axis = 0; axis < tiling->band->rank; axis++)
        work *= (double)tiling->size[axis];
    return work;
}

/* Strips save a pass, if they are long enough to repay the set-up of their vector operations. */
static bool fit_strips(Job *job, double room, AeSpan *spans)
{
    const AeBand *band = job->tiling.band;
    AeTile tile = job->whole;
    for (int axis = 0; axis < band->rank; axis++)
        tile.end[axis] = tile.first[axis] + job->tiling.size[axis];
    room += ae_allocated_by(job->stage, job->inputs, job->span_count, &tile);
    if (room >= LEAST_ROOM_FOR_STRIPS &&
        ae_choose_strips(job->stage, job->inputs, job->span_count, &tile, band->rank, room, &job->strips) &&
        ae_job_probe(job, &job->tiling, spans) >= 0)
        return true;
    job->strips = (Strips){0};
    return false;
}

/* Scattered accesses fit only tiles of next to no work, and are better streamed. */
static bool fit(Job *job, const bool *open, AeSpan *spans)
{
    job->inspects = job->stage->inspect && ae_job_probe(job, &job->tiling, spans) < 0;
    double least_work = job->inspects ? LEAST_WORK / 16.0 : 0;
    for (double room; (room = ae_job_probe(job, &job->tiling, spans)) < 0 && !fit_strips(job, room, spans);)
        if (!shrink(job, open, room, spans) || ae_tile_work(&job->tiling) < least_work)
            return false;
    return true;
}

/* The two longest axes that carry nothing, the inner one along x. A single one is folded over the whole fabric. */
static void choose_axes(Job *job, const AeBand *band)
{
    int longest = NO_AXIS, second = NO_AXIS;
    for (int axis = 0; axis < band->rank; axis++) {
        ae_index extent = extent_of(&band->axes[axis]);
        if (band->axes[axis].carries || extent == 1)
            continue;
        if (longest == NO_AXIS || extent >= extent_of(&band->axes[longest])) {
            second = longest;
            longest = axis;
        } else if (second == NO_AXIS || extent >= extent_of(&band->axes[second])) {
            second = axis;
        }
    }
    bool folded = second == NO_AXIS || job->streamed;
    job->x_axis = folded ? NO_AXIS : (int)ae_max(longest, second);
    job->y_axis = folded ? longest : (int)ae_min(longest, second);
}

/* The extent that spreads the axis over the PEs. */
static ae_index spread_size(const Job *job, const AeBand *band, int axis)
{
    ae_index extent = extent_of(&band->axes[axis]);
    if (axis == job->x_axis)
        return parts(extent, job->width);
    if (axis == job->y_axis) {
        ae_index columns = job->x_axis == NO_AXIS ? 1 : ae_min(extent_of(&band->axes[job->x_axis]), job->width);
        return parts(extent, job->height * (job->width / columns));
    }
    if (job->y_axis == NO_AXIS && band->rank > 1 && job->width * job->height > 1)
        return job->streamed ? parts(extent, job->height)
                             : ae_min(extent, ae_max(WAVEFRONT_TILE, parts(extent, job->width)));
    return extent;
}

void ae_grow_small_tiles(AeTiling *tiling, const bool *open)
{
    const AeBand *band = tiling->band;
    ae_index *size = tiling->size;
    for (;;) {
        int shortest = NO_AXIS;
        for (int axis = 0; axis < band->rank; axis++) {
            if (open[axis] && size[axis] < extent_of(&band->axes[axis]) &&
                (shortest == NO_AXIS || size[axis] <= size[shortest]))
                shortest = axis;
        }
        if (ae_tile_work(tiling) >= LEAST_WORK || shortest == NO_AXIS)
            return;
        size[shortest] = ae_min(2 * size[shortest], extent_of(&band->axes[shortest]));
    }
}

static void spread(Job *job, const AeBand *band, bool *open)
{
    choose_axes(job, band);
    for (int axis = 0; axis < band->rank; axis++) {
        ae_index requested = ae_tile_request(job->launch, &band->axes[axis]);
        open[axis] = requested <= 0;
        job->tiling.size[axis] =
            open[axis] ? spread_size(job, band, axis) : ae_min(requested, extent_of(&band->axes[axis]));
    }
    ae_grow_small_tiles(&job->tiling, open);
}

void ae_job_count_tiles(Job *job)
{
    const AeBand *band = job->tiling.band;
    for (int axis = 0; axis < band->rank; axis++)
        job->tiling.count[axis] = parts(extent_of(&band->axes[axis]), job->tiling.size[axis]);
}

/* Tiles that add to the same elements in the host's memory must take turns. */
int ae_job_streams(const Job *job)
{
    for (int i = 0; i < job->stage->region_count; i++)
        if (region_array(job, i)->flags & AE_ARRAY_SUMMED)
            return 1;
    return (int)ae_min(AE_HOST_CHANNELS, ae_fabric_machine(job->fabric).height);
}

static bool can_stream(Job *job, AeSpan *spans)
{
    const AeBand *band = job->tiling.band;
    AeTile tile = job->whole;
    for (int axis = 0; axis < band->rank; axis++)
        tile.end[axis] = tile.first[axis] + 1;
    double room = room_beside(job, job->stage->access(job->inputs, &tile, spans));
    job->stream_bytes = ae_stream_bytes(job->stage->allocates_more ? 0 : room);
    return job->stage->execute_streamed && room >= (double)ae_stream_least_bytes();
}

/* The PEs take the tiles as they become free, so a ragged batch gets several for each. */
static void spread_streams(Job *job, const AeBand *band, bool *open)
{
    job->width = 1;
    job->height = ae_job_streams(job) * (job->stage->weigh ? TILES_FOR_A_STREAM : 1);
    spread(job, band, open);
    job->height = LONGEST_BACKLOG;
}

bool ae_job_choose_tiles(Job *job, const AeBand *band)
{
    AeMachine machine = ae_fabric_machine(job->fabric);
    AeSpan *spans = ae_sim_allocate((size_t)job->span_count * sizeof *spans);
    bool open[AE_MAX_AXES] = {0};
    job->tiling.band = band;
    for (int axis = 0; axis < band->rank; axis++) {
        job->whole.first[axis] = band->axes[axis].first;
        job->whole.end[axis] = band->axes[axis].end;
    }
    job->width = machine.width;
    job->height = machine.height;
    spread(job, band, open);
    const Job spread_out = *job;
    bool fits = job->stage->execute && fit(job, open, spans);
    job->streamed = !ae_try_panels(job, &spread_out, fits ? ae_tile_work(&job->tiling) : 0, spans) && !fits;
    if (job->streamed)
        spread_streams(job, band, open);
    ae_job_count_tiles(job);
    ae_report_tiling(job->launch, band, job->tiling.size);
    job->can_stream = can_stream(job, spans);
    job->stores.logged = job->stage->allocates_more || !job->can_stream;
    free(spans);
    return job->can_stream || !job->streamed;
}
