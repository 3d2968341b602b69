/* Fits a launch to the local store. It starts from the core's tiles, which keep the SPEs busy, and halves whichever
 * axis costs the least for the room that it frees. */
#include "store.h"

#include "runtime/core/record.h"

#include <stdlib.h>

enum { WORK_FOR_A_TILE = 1000 };

/* Sends the largest regions to windows and the cache, until the views of a single iteration leave room for a tile to
 * grow. */
static void choose_residents(Estimator *estimator)
{
    const Launch *launch = estimator->launch;
    Job *job = launch->job;
    for (;;) {
        ae_provide_for_rest(estimator);
        Estimate unit = ae_estimate(estimator, (ae_index[AE_MAX_AXES]){1, 1, 1, 1}, 0);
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

void ae_fit_job(const Launch *launch)
{
    Job *job = launch->job;
    AeBounds *boxes = ae_allocate(2 * (size_t)job->bounds_count + 1, sizeof *boxes);
    double *volumes = ae_allocate((size_t)job->region_count + 1, sizeof *volumes);
    Estimator estimator = {launch, boxes, boxes + job->bounds_count, volumes, !launch->settings.cache_only};
    choose_residents(&estimator);
    job->strip_turns = ae_strip_length(launch);

    AeTiling tiling = {0};
    ae_tiling_choose(&tiling, launch->launch, launch->band, &launch->stage->shape, launch->spes,
                     (ae_index)fmin(ae_band_work(launch->band) / WORK_FOR_A_TILE + 1, 1e9));
    ae_shape_pipeline(launch, tiling.size);
    Estimate estimate = ae_estimate_best_walk(&estimator, tiling.size);
    while (ae_footprint(&estimate) > ae_store_room(launch) && shrink(&estimator, &estimate))
        continue;
    ae_divide_store(&estimator, &estimate);
    ae_schedule_tiles(launch, estimate.sizes, estimate.walk, estimate.keeps);
    ae_report_tiling(launch->launch, launch->band, estimate.sizes);
    free(boxes);
    free(volumes);
}
