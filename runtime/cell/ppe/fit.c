/* Fits a launch to the local store. It starts from the core's tiles, which keep the SPEs busy, and halves whichever
 * axis costs the least for the room that it frees. Then it tries tiles of other shapes. */
#include "store.h"

#include "runtime/core/record.h"

#include <stdlib.h>

enum { WORK_FOR_A_TILE = 1000 };
static const double CLEARLY_FASTER = 0.93, CYCLES_FOR_AN_OPERATION = 0.3;

/* Sends the largest regions to windows and the cache, until the views of a single iteration leave room for a tile to
 * grow. */
static void choose_residents(Estimator *estimator)
{
    const Launch *launch = estimator->launch;
    Job *job = launch->job;
    for (;;) {
        ae_provide_for_rest(estimator);
        Estimate unit = ae_estimate(estimator, (ae_index[AE_MAX_AXES]){1, 1, 1, 1}, 0);
        estimator->fixed_locals = fmax(estimator->fixed_locals, unit.locals);
        if (unit.views + unit.locals <= fmax(ae_store_room(launch), 0) * (launch->band->rank ? 0.8 : 1))
            return;
        JobRegion *largest = NULL;
        double most = unit.locals;
        for (int i = 0; i < job->region_count; i += launch->regions[i].members)
            if (ae_view_bytes(estimator, i) * launch->regions[i].members > most) {
                largest = &launch->regions[i];
                most = ae_view_bytes(estimator, i) * largest->members;
            }
        estimator->has_locals &= largest != NULL;
        for (int member = 0; largest && member < largest->members; member++)
            largest[member].capacity = 0;
    }
}

static ae_index halved(ae_index size, ae_index multiple)
{
    ae_index half = (size + 1) / 2;
    return multiple > 1 && size > multiple ? round_up(half, multiple) : half;
}

/* False if no smaller tile would help. */
static bool shrink(const Estimator *estimator, Estimate *estimate)
{
    const Launch *launch = estimator->launch;
    bool must = estimate->views + estimate->locals > ae_store_room(launch);
    Estimate best = *estimate;
    double least = INFINITY;
    for (int axis = 0; axis < launch->band->rank; axis++) {
        if (estimate->sizes[axis] == 1)
            continue;
        Estimate smaller = *estimate;
        smaller.sizes[axis] = halved(smaller.sizes[axis], launch->stage->shape.multiple[axis]);
        smaller = ae_estimate_best_walk(estimator, smaller.sizes);
        double freed = ae_footprint(estimate) - ae_footprint(&smaller);
        if (freed < ae_footprint(estimate) / 64 && !must)
            continue;
        double price = (smaller.cycles - estimate->cycles) / fmax(freed, 1);
        if (price < least) {
            best = smaller;
            least = price;
        }
    }
    *estimate = best;
    return least < INFINITY;
}

/* Of one SPE, with the tile that it may run after the others have finished. */
static double time_of(const Launch *launch, const Estimate *estimate)
{
    double tiles = 1;
    for (int axis = 0; axis < launch->band->rank; axis++) {
        const AeAxis *whole = &launch->band->axes[axis];
        tiles *= ((double)whole->end - (double)whole->first) / (double)estimate->sizes[axis];
    }
    return (estimate->cycles + CYCLES_FOR_AN_OPERATION * ae_band_work(launch->band)) * (1.0 / launch->spes + 1 / tiles);
}

static bool is_open(const Launch *launch, int axis)
{
    return !ae_tile_request(launch->launch, &launch->band->axes[axis]);
}

/* Doubles one axis, and perhaps halves another, if that fits and saves time. */
static bool improve_shape(const Estimator *estimator, Estimate *estimate)
{
    const Launch *launch = estimator->launch;
    const AeBand *band = launch->band;
    Estimate best = *estimate;
    for (int longer = 0; longer < band->rank; longer++)
        for (int shorter = 0; shorter < band->rank; shorter++) {
            ae_index extent = band->axes[longer].end - band->axes[longer].first;
            if (!is_open(launch, longer) || !is_open(launch, shorter) || estimate->sizes[longer] >= extent)
                continue;
            Estimate other = *estimate;
            other.sizes[shorter] = halved(other.sizes[shorter], launch->stage->shape.multiple[shorter]);
            other.sizes[longer] = ae_min(2 * estimate->sizes[longer], extent);
            other = ae_estimate_best_walk(estimator, other.sizes);
            if (ae_footprint(&other) <= ae_store_room(launch) && time_of(launch, &other) < time_of(launch, &best))
                best = other;
        }
    bool saves = time_of(launch, &best) < time_of(launch, estimate);
    *estimate = best;
    return saves;
}

/* The estimate is rough, so small gains count only if they add up to a clear one. */
static void reshape(const Estimator *estimator, Estimate *estimate)
{
    for (Estimate tried = *estimate; improve_shape(estimator, &tried);)
        if (time_of(estimator->launch, &tried) < CLEARLY_FASTER * time_of(estimator->launch, estimate))
            *estimate = tried;
}

/* The estimate knows neither the waits of a pipeline, nor ragged work, nor the cache's misses. */
static bool is_predictable(const Launch *launch)
{
    for (int axis = 0; axis < launch->band->rank; axis++)
        if (launch->band->axes[axis].carries)
            return false;
    for (int i = 0; i < launch->job->region_count; i++)
        if (!launch->regions[i].capacity)
            return false;
    return launch->spes > 1 && !launch->weights;
}

void ae_fit_job(const Launch *launch)
{
    Job *job = launch->job;
    AeBounds *boxes = ae_allocate(2 * (size_t)job->bounds_count + 1, sizeof *boxes);
    double *volumes = ae_allocate((size_t)job->region_count + 1, sizeof *volumes);
    Estimator estimator = {launch, boxes, boxes + job->bounds_count, volumes, !launch->settings.cache_only, 0};
    choose_residents(&estimator);
    job->strip_turns = ae_strip_length(launch);

    AeTiling tiling = {0};
    ae_tiling_choose(&tiling, launch->launch, launch->band, &launch->stage->shape, launch->spes,
                     (ae_index)fmin(ae_band_work(launch->band) / WORK_FOR_A_TILE + 1, 1e9));
    ae_shape_pipeline(launch, tiling.size);
    Estimate estimate = ae_estimate_best_walk(&estimator, tiling.size);
    while (ae_footprint(&estimate) > ae_store_room(launch) && shrink(&estimator, &estimate))
        continue;
    if (is_predictable(launch))
        reshape(&estimator, &estimate);
    ae_divide_store(&estimator, &estimate);
    ae_schedule_tiles(launch, estimate.sizes, estimate.walk, estimate.keeps);
    ae_report_tiling(launch->launch, launch->band, estimate.sizes);
    free(boxes);
    free(volumes);
}
