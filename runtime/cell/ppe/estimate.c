/* Measures the boxes of sample tiles. A tile with a larger box than those uses the cache for it. */
#include "estimate.h"

/* For each run of a get, and of a put with its ragged ends. */
enum { GET_SLACK = 32, PUT_SLACK = 64, PUT_PIECES = 5 };
/* To compute a quadword of what fused stages hand on. Each tile computes its halos again. */
enum { LOCAL_CYCLES = 8 };

/* Adds the transfer of `part`. Returns its cycles: memory's, which all SPEs share, and the SPE's own. */
static double add_traffic(const Estimator *estimator, const JobRegion *region, const AeBounds *part, bool is_get,
                          Traffic *traffic)
{
    double volume = volume_of(region, part);
    if (volume == 0)
        return 0;
    RowShape shape = volume < ARENA_BYTES * 1e6 ? row_shape(region, estimator->boxes + region->bounds, part)
                                                : (RowShape){.length = 1};
    int width = width_of(region, region->members);
    bool in_runs = is_run(shape.stride, width, is_get);
    double runs = in_runs ? volume / (double)shape.length : volume;
    double bytes = volume * (in_runs ? (double)shape.stride : width);
    traffic->bytes += bytes + runs * (is_get ? GET_SLACK : PUT_SLACK);
    traffic->elements += runs * (is_get ? 1 : PUT_PIECES) + 2 * bytes / (16 << 10);
    double lines = bytes / AE_CELL_LINE + runs * (is_get ? 1 : 2);
    return lines * AE_CELL_LINE * AE_CELL_MEGAHERTZ / AE_MEMORY_MEGABYTES * estimator->launch->job->schedule.workers +
           bytes / QUADWORD * COPY_CYCLES + runs * RUN_CYCLES;
}

/* Returns its cycles in an average tile. */
static double measure_region(const Estimator *estimator, const JobRegion *region, Estimate *estimate, Traffic *gets,
                             Traffic *puts)
{
    const Schedule *schedule = &estimator->launch->job->schedule;
    AeBounds *box = estimator->boxes + region->bounds, *held = estimator->earlier + region->bounds, fresh[AE_MAX_RANK];
    double volume = volume_of(region, box);
    if (region->use & AE_USE_PASSED_ACROSS)
        return 0;
    double cycles = region->use & AE_USE_WRITTEN ? add_traffic(estimator, region, box, false, puts) : 0;
    if (!(region->use & AE_USE_READ) || volume == 0)
        return cycles;
    int moved = region->use & USE_KEPT && schedule->tiles > 1 && volume_of(region, held) > 0
                    ? fresh_part(region, held, box, fresh)
                    : -1;
    if (moved < 0)
        return cycles + add_traffic(estimator, region, box, true, gets);
    estimate->keeps = true;
    double starts = (double)schedule->chunks / (double)schedule->tiles + 1 / (double)schedule->count[estimate->walk];
    cycles += fmin(starts, 1) * add_traffic(estimator, region, box, true, &(Traffic){0});
    if (moved == region->rank)
        return cycles;
    double kept = (volume - volume_of(region, fresh)) * region->bytes * region->members;
    return cycles + add_traffic(estimator, region, fresh, true, gets) + kept / QUADWORD * COPY_CYCLES;
}

/* A whole tile in a corner of the band, chosen by the bits of `sample`; after the last corner, in the middle. */
static AeTile sample_tile(const Schedule *schedule, int sample)
{
    AeTile tile = {0};
    for (int axis = 0; axis < schedule->rank; axis++) {
        ae_index slack = schedule->end[axis] - schedule->first[axis] - schedule->size[axis];
        tile.first[axis] = schedule->first[axis] + (sample >> schedule->rank ? slack / 2
                                                    : sample >> axis & 1     ? slack
                                                                             : 0);
        tile.end[axis] = tile.first[axis] + schedule->size[axis];
    }
    return tile;
}

/* Returns the bytes of its local arrays. */
static double find_boxes(const Estimator *estimator, int walk, int sample)
{
    const Launch *launch = estimator->launch;
    const Schedule *schedule = &launch->job->schedule;
    AeTile tile = sample_tile(schedule, sample);
    ae_index locals = launch->stage->access(launch->inputs, &tile, estimator->boxes);
    if (schedule->rank) {
        tile.end[walk] = tile.first[walk];
        tile.first[walk] -= schedule->size[walk];
    }
    launch->stage->access(launch->inputs, &tile, estimator->earlier);
    /* The tile before the first is imagined, so its box is not clipped. */
    bool is_imagined = schedule->rank && tile.first[walk] < schedule->first[walk];
    for (const JobRegion *region = launch->regions; region < launch->regions + launch->job->region_count; region++) {
        AeBounds *box = estimator->boxes + region->bounds, *held = estimator->earlier + region->bounds;
        for (int d = 0; d < region->rank; d++) {
            const AeDimension *whole = &region->dimensions[d];
            bool follows = is_imagined && held[d].first < box[d].first && held[d].last < box[d].last;
            held[d] = (AeBounds){follows ? held[d].first : ae_max(held[d].first, whole->first),
                                 ae_min(held[d].last, whole->last)};
        }
        clip_box(region, box);
    }
    return (double)locals;
}

double ae_view_bytes(const Estimator *estimator, int number)
{
    const JobRegion *region = &estimator->launch->regions[number];
    int bytes = region->bytes * (region->use & AE_USE_PASSED_DOWN ? 1 + EDGE_SLOTS : 1) + needs_mark_bytes(region);
    return region->capacity ? fmax(estimator->volumes[number], 1) * bytes : 0;
}

/* Tiles that are smaller than a block of vectors run partly as scalars. */
static double lost_work(const Launch *launch, const ae_index *sizes)
{
    double lost = 0;
    for (int axis = 0; axis < launch->band->rank; axis++) {
        double multiple = (double)launch->stage->shape.multiple[axis];
        if ((double)sizes[axis] < multiple)
            lost += ae_band_work(launch->band) * (1 - (double)sizes[axis] / multiple) / 4;
    }
    return lost;
}

Estimate ae_estimate(const Estimator *estimator, const ae_index *sizes, int walk)
{
    const Launch *launch = estimator->launch;
    const Schedule *schedule = &launch->job->schedule;
    ae_schedule_tiles(launch, sizes, walk, true);
    Estimate estimate = {.walk = schedule->rank ? schedule->order[schedule->rank - 1] : 0};
    memcpy(estimate.sizes, sizes, sizeof estimate.sizes);
    memset(estimator->volumes, 0, (size_t)launch->job->region_count * sizeof *estimator->volumes);
    int samples = schedule->tiles > 1 ? (1 << schedule->rank) + 1 : 1;
    for (int sample = 0; sample < samples; sample++) {
        Traffic gets = {0}, puts = {0};
        double locals = find_boxes(estimator, estimate.walk, sample);
        double cycles = TILE_CYCLES + fmax(locals - estimator->fixed_locals, 0) / QUADWORD * LOCAL_CYCLES;
        for (int i = 0; i < launch->job->region_count; i++) {
            const JobRegion *region = &launch->regions[i];
            estimator->volumes[i] = fmax(estimator->volumes[i], volume_of(region, estimator->boxes + region->bounds));
            if (region->capacity && region->members)
                cycles += REGION_CYCLES + measure_region(estimator, region, &estimate, &gets, &puts);
        }
        estimate.locals = estimator->has_locals ? fmax(estimate.locals, locals) : 0;
        raise_traffic(&estimate.gets, gets);
        raise_traffic(&estimate.puts, puts);
        estimate.cycles += cycles * (double)schedule->tiles / samples;
    }
    for (int i = 0; i < launch->job->region_count; i++)
        estimate.views += ae_view_bytes(estimator, i);
    estimate.cycles += lost_work(launch, sizes);
    return estimate;
}

Estimate ae_estimate_best_walk(const Estimator *estimator, const ae_index *sizes)
{
    const AeBand *band = estimator->launch->band;
    Estimate best = {.cycles = INFINITY};
    for (int walk = band->rank - 1; walk >= 0; walk--)
        if (sizes[walk] < band->axes[walk].end - band->axes[walk].first) {
            Estimate estimate = ae_estimate(estimator, sizes, walk);
            best = estimate.cycles < best.cycles ? estimate : best;
        }
    return best.cycles < INFINITY ? best : ae_estimate(estimator, sizes, 0);
}
