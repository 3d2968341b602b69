/* Fits a launch to the local store. It starts from the core's tiles, which keep the SPEs busy, and halves whichever
 * axis costs the least for the room that it frees. Boxes are measured on sample tiles; a tile with a larger box than
 * those uses the cache for it. */
#include "ppe.h"

#include "runtime/core/record.h"

#include <math.h>
#include <stdlib.h>

enum {
    WORK_FOR_A_TILE = 1000,
    FEW_SETS = 4,
    MANY_SETS = 64,
    ALL_SETS = 256, /* when nothing else needs the room */
    LEAST_BATCH_BYTES = 2048,
    LEAST_BATCH_ELEMENTS = 64,
    MOST_BATCH_GROWTH = 4,
    /* For each run of a get, and of a put with its ragged ends. */
    GET_SLACK = 32,
    PUT_SLACK = 64,
    PUT_PIECES = 5,
};

typedef struct {
    double bytes, elements;
} Traffic;

typedef struct {
    ae_index sizes[AE_MAX_AXES];
    int walk;
    double views, locals; /* bytes */
    Traffic gets, puts;   /* of one tile */
    double cycles;        /* that moving data costs the SPEs, over all tiles */
    bool keeps;
} Estimate;

typedef struct {
    const Launch *launch;
    AeBounds *boxes, *earlier; /* of a sample tile, and of the one before it on its SPE */
    double *volumes;           /* the largest of each region */
    bool has_locals;           /* in the local store */
} Fitter;

static double batch_bytes(Traffic gets, Traffic puts)
{
    return gets.bytes + gets.elements * GET_ELEMENT_BYTES + puts.bytes + puts.elements * PUT_ELEMENT_BYTES;
}

static double footprint(const Estimate *estimate)
{
    return estimate->views + estimate->locals + batch_bytes(estimate->gets, estimate->puts);
}

/* What views, local arrays and batches above the least may take. */
static double room(const Job *job)
{
    Traffic least = {LEAST_BATCH_BYTES, LEAST_BATCH_ELEMENTS};
    ae_index tables = payload_bytes(job) + 2LL * job->totals_bytes +
                      3 * (ae_index)sizeof(AeBounds) * job->bounds_count +
                      (ae_index)job->region_count * REGION_STATE_BYTES;
    return (double)(ARENA_BYTES - FIXED_BYTES - (ae_index)job->cache_sets * CACHE_SET_BYTES - tables) -
           batch_bytes(least, least);
}

/* Adds the transfer of `part`. Returns its cycles: memory's, which all SPEs share, and the SPE's own. */
static double add_traffic(const Fitter *fitter, const JobRegion *region, const AeBounds *part, bool is_get,
                          Traffic *traffic)
{
    double volume = volume_of(region, part);
    if (volume == 0)
        return 0;
    RowShape shape =
        volume < ARENA_BYTES * 1e6 ? row_shape(region, fitter->boxes + region->bounds, part) : (RowShape){.length = 1};
    int width = width_of(region, region->members);
    bool in_runs = is_run(shape.stride, width, is_get);
    double runs = in_runs ? volume / (double)shape.length : volume;
    double bytes = volume * (in_runs ? (double)shape.stride : width);
    traffic->bytes += bytes + runs * (is_get ? GET_SLACK : PUT_SLACK);
    traffic->elements += runs * (is_get ? 1 : PUT_PIECES) + 2 * bytes / (16 << 10);
    double lines = bytes / AE_CELL_LINE + runs * (is_get ? 1 : 2);
    return lines * AE_CELL_LINE * AE_CELL_MEGAHERTZ / AE_MEMORY_MEGABYTES * fitter->launch->job->schedule.workers +
           bytes / QUADWORD * COPY_CYCLES + runs * RUN_CYCLES;
}

/* Returns its cycles in an average tile. */
static double measure_region(const Fitter *fitter, const JobRegion *region, Estimate *estimate, Traffic *gets,
                             Traffic *puts)
{
    const Schedule *schedule = &fitter->launch->job->schedule;
    AeBounds *box = fitter->boxes + region->bounds, *held = fitter->earlier + region->bounds, fresh[AE_MAX_RANK];
    double volume = volume_of(region, box);
    double cycles = region->use & AE_USE_WRITTEN ? add_traffic(fitter, region, box, false, puts) : 0;
    if (!(region->use & AE_USE_READ) || volume == 0)
        return cycles;
    int moved = region->use & USE_KEPT && schedule->tiles > 1 && volume_of(region, held) > 0
                    ? fresh_part(region, held, box, fresh)
                    : -1;
    if (moved < 0)
        return cycles + add_traffic(fitter, region, box, true, gets);
    estimate->keeps = true;
    double starts = (double)schedule->chunks / (double)schedule->tiles + 1 / (double)schedule->count[estimate->walk];
    cycles += fmin(starts, 1) * add_traffic(fitter, region, box, true, &(Traffic){0});
    if (moved == region->rank)
        return cycles;
    double kept = (volume - volume_of(region, fresh)) * region->bytes * region->members;
    return cycles + add_traffic(fitter, region, fresh, true, gets) + kept / QUADWORD * COPY_CYCLES;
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
static double find_boxes(const Fitter *fitter, int walk, int sample)
{
    const Launch *launch = fitter->launch;
    const Schedule *schedule = &launch->job->schedule;
    AeTile tile = sample_tile(schedule, sample);
    ae_index locals = launch->stage->access(launch->inputs, &tile, fitter->boxes);
    if (schedule->rank) {
        tile.end[walk] = tile.first[walk];
        tile.first[walk] -= schedule->size[walk];
    }
    launch->stage->access(launch->inputs, &tile, fitter->earlier);
    /* The tile before the first is imagined, so its box is not clipped. */
    bool is_imagined = schedule->rank && tile.first[walk] < schedule->first[walk];
    for (const JobRegion *region = launch->regions; region < launch->regions + launch->job->region_count; region++) {
        AeBounds *box = fitter->boxes + region->bounds, *held = fitter->earlier + region->bounds;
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

static void raise_traffic(Traffic *most, Traffic traffic)
{
    *most = (Traffic){fmax(most->bytes, traffic.bytes), fmax(most->elements, traffic.elements)};
}

static double view_size(const Fitter *fitter, int number)
{
    const JobRegion *region = &fitter->launch->regions[number];
    return region->capacity ? fmax(fitter->volumes[number], 1) * (region->bytes + !!(region->use & AE_USE_MARKED)) : 0;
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

/* Leaves the job with this schedule, and the fitter with its volumes. */
static Estimate measure(const Fitter *fitter, const ae_index *sizes, int walk)
{
    const Launch *launch = fitter->launch;
    const Schedule *schedule = &launch->job->schedule;
    ae_schedule_tiles(launch, sizes, walk, true);
    Estimate estimate = {.walk = schedule->rank ? schedule->order[schedule->rank - 1] : 0};
    memcpy(estimate.sizes, sizes, sizeof estimate.sizes);
    memset(fitter->volumes, 0, (size_t)launch->job->region_count * sizeof *fitter->volumes);
    int samples = schedule->tiles > 1 ? (1 << schedule->rank) + 1 : 1;
    for (int sample = 0; sample < samples; sample++) {
        Traffic gets = {0}, puts = {0};
        double locals = find_boxes(fitter, estimate.walk, sample), cycles = TILE_CYCLES;
        for (int i = 0; i < launch->job->region_count; i++) {
            const JobRegion *region = &launch->regions[i];
            fitter->volumes[i] = fmax(fitter->volumes[i], volume_of(region, fitter->boxes + region->bounds));
            if (region->capacity && region->members)
                cycles += REGION_CYCLES + measure_region(fitter, region, &estimate, &gets, &puts);
        }
        estimate.locals = fitter->has_locals ? fmax(estimate.locals, locals) : 0;
        raise_traffic(&estimate.gets, gets);
        raise_traffic(&estimate.puts, puts);
        estimate.cycles += cycles * (double)schedule->tiles / samples;
    }
    for (int i = 0; i < launch->job->region_count; i++)
        estimate.views += view_size(fitter, i);
    estimate.cycles += lost_work(launch, sizes);
    return estimate;
}

static Estimate measure_best_walk(const Fitter *fitter, const ae_index *sizes)
{
    const AeBand *band = fitter->launch->band;
    Estimate best = {.cycles = INFINITY};
    for (int walk = band->rank - 1; walk >= 0; walk--)
        if (sizes[walk] < band->axes[walk].end - band->axes[walk].first) {
            Estimate estimate = measure(fitter, sizes, walk);
            best = estimate.cycles < best.cycles ? estimate : best;
        }
    return best.cycles < INFINITY ? best : measure(fitter, sizes, 0);
}

/* Sends the largest regions to the cache, until the views of a single iteration leave room for a tile to grow. */
static void choose_residents(Fitter *fitter)
{
    const Launch *launch = fitter->launch;
    Job *job = launch->job;
    for (;;) {
        bool is_cached = !job->region_count || !fitter->has_locals || launch->stage->needs_scratch, is_resident = false;
        for (int i = 0; i < job->region_count; i++) {
            is_resident |= launch->regions[i].capacity != 0;
            is_cached |= !launch->regions[i].capacity || launch->regions[i].use & USE_UNSURE;
        }
        for (job->cache_sets = !is_resident ? ALL_SETS
                               : is_cached  ? MANY_SETS
                                            : FEW_SETS;
             job->cache_sets > 1 && room(job) < 0;)
            job->cache_sets /= 2;
        Estimate unit = measure(fitter, (ae_index[AE_MAX_AXES]){1, 1, 1, 1}, 0);
        if (unit.views + unit.locals <= fmax(room(job), 0) * (launch->band->rank ? 0.8 : 1))
            return;
        JobRegion *largest = NULL;
        double most = unit.locals;
        for (int i = 0; i < job->region_count; i += launch->regions[i].members)
            if (view_size(fitter, i) * launch->regions[i].members > most) {
                largest = &launch->regions[i];
                most = view_size(fitter, i) * largest->members;
            }
        fitter->has_locals &= largest != NULL;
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
static bool shrink(const Fitter *fitter, Estimate *estimate)
{
    const Launch *launch = fitter->launch;
    bool must = estimate->views + estimate->locals > room(launch->job);
    Estimate best = *estimate;
    double least = INFINITY;
    for (int axis = 0; axis < launch->band->rank; axis++) {
        if (estimate->sizes[axis] == 1)
            continue;
        Estimate smaller = *estimate;
        smaller.sizes[axis] = halved(smaller.sizes[axis], launch->stage->shape.multiple[axis]);
        smaller = measure_best_walk(fitter, smaller.sizes);
        double freed = footprint(estimate) - footprint(&smaller);
        if (freed < footprint(estimate) / 64 && !must)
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

static BatchSize batch_size(Traffic traffic, double scale)
{
    return (BatchSize){LEAST_BATCH_BYTES + (int)(traffic.bytes * scale) / QUADWORD * QUADWORD,
                       LEAST_BATCH_ELEMENTS + (int)(traffic.elements * scale)};
}

/* The batches take what the views leave. */
static void divide_store(const Fitter *fitter, const Estimate *estimate)
{
    Job *job = fitter->launch->job;
    Traffic puts = estimate->puts;
    measure(fitter, estimate->sizes, estimate->walk);
    for (int i = 0; i < job->region_count; i++) {
        JobRegion *region = &fitter->launch->regions[i];
        region->capacity = region->capacity ? (int)fmax(fitter->volumes[i], 1) : 0;
        if (!region->capacity && region->use & AE_USE_WRITTEN)
            raise_traffic(&puts, (Traffic){LEAST_BATCH_BYTES, LEAST_BATCH_ELEMENTS});
    }
    double left = fmax(room(job) - estimate->views - estimate->locals, 0);
    double scale = fmin(left / fmax(batch_bytes(estimate->gets, puts), 1), MOST_BATCH_GROWTH);
    job->gets = batch_size(estimate->gets, scale);
    job->puts = batch_size(puts, scale);
    job->local_bytes = (int)estimate->locals;
}

void ae_fit_job(const Launch *launch)
{
    Job *job = launch->job;
    AeBounds *boxes = ae_allocate(2 * (size_t)job->bounds_count + 1, sizeof *boxes);
    double *volumes = ae_allocate((size_t)job->region_count + 1, sizeof *volumes);
    Fitter fitter = {launch, boxes, boxes + job->bounds_count, volumes, !launch->cache_only};
    choose_residents(&fitter);

    AeTiling tiling = {0};
    ae_tiling_choose(&tiling, launch->launch, launch->band, &launch->stage->shape, launch->spes,
                     (ae_index)fmin(ae_band_work(launch->band) / WORK_FOR_A_TILE + 1, 1e9));
    Estimate estimate = measure_best_walk(&fitter, tiling.size);
    while (footprint(&estimate) > room(job) && shrink(&fitter, &estimate))
        continue;
    divide_store(&fitter, &estimate);
    ae_schedule_tiles(launch, estimate.sizes, estimate.walk, estimate.keeps);
    free(boxes);
    free(volumes);
}
