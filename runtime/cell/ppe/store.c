/* Divides a local store among views, windows, the cache and the batches of transfers. */
#include "store.h"

enum {
    FEW_SETS = 4,
    SOME_SETS = 16, /* beside windows that serve the loops */
    MANY_SETS = 64,
    ALL_SETS = 256, /* when nothing else needs the room */
    LEAST_BATCH_BYTES = 2048,
    LEAST_BATCH_ELEMENTS = 64,
    MOST_BATCH_GROWTH = 4,
    /* Of a window and its gets: for loops, for single elements, and of all windows together. */
    LARGE_WINDOW_BYTES = 24 << 10,
    SMALL_WINDOW_BYTES = 4 << 10,
    ALL_WINDOWS_BYTES = 64 << 10,
    LONGEST_STRIP = 512, /* turns */
    STRIPS_IN_A_WINDOW = 3,
    TINY_WINDOW_ELEMENTS = 29,
    WINDOW_GET_BYTES = 512, /* beyond those for the elements */
    WINDOW_GET_ELEMENTS = 24,
};

static double batch_bytes(Traffic gets, Traffic puts)
{
    return gets.bytes + gets.elements * GET_ELEMENT_BYTES + puts.bytes + puts.elements * PUT_ELEMENT_BYTES;
}

double ae_footprint(const Estimate *estimate)
{
    return estimate->views + estimate->locals + batch_bytes(estimate->gets, estimate->puts);
}

static Traffic traffic_of(BatchSize size)
{
    return (Traffic){size.bytes, size.elements};
}

static double window_bytes(const JobRegion *region)
{
    double bytes = (double)region->window * (region->bytes + has_marks(region));
    if (region->window && region->members)
        bytes += WINDOW_STATE_BYTES + batch_bytes(traffic_of(region->window_gets), (Traffic){0});
    return bytes;
}

/* So that one batch takes all that a window or the cache has stored. */
static Traffic stream_puts(const Launch *launch)
{
    Traffic most = {0};
    for (const JobRegion *region = launch->regions; region < launch->regions + launch->job->region_count;
         region += region->members)
        if (!region->capacity && region->use & AE_USE_WRITTEN)
            raise_traffic(&most, (Traffic){LEAST_BATCH_BYTES + region->window * width_of(region, region->members),
                                           LEAST_BATCH_ELEMENTS});
    return most;
}

double ae_store_room(const Launch *launch)
{
    const Job *job = launch->job;
    Traffic least = {LEAST_BATCH_BYTES, LEAST_BATCH_ELEMENTS};
    ae_index tables = payload_bytes(job) + 2LL * job->totals_bytes +
                      BOX_TABLES * (ae_index)sizeof(AeBounds) * job->bounds_count +
                      (ae_index)job->region_count * REGION_STATE_BYTES;
    double left = (double)(ARENA_BYTES - FIXED_BYTES - (ae_index)job->cache_sets * CACHE_SET_BYTES - tables);
    for (int i = 0; i < job->region_count; i++)
        left -= window_bytes(&launch->regions[i]);
    return left - batch_bytes(least, least) - batch_bytes((Traffic){0}, stream_puts(launch));
}

static int wanted_window_bytes(const Launch *launch, const JobRegion *leader)
{
    if (leader->capacity || !ae_may_stream(launch, leader))
        return 0;
    return leader->use & AE_USE_WINDOWED ? LARGE_WINDOW_BYTES : SMALL_WINDOW_BYTES;
}

static void size_window(const Launch *launch, JobRegion *leader, double bytes)
{
    int width = width_of(leader, leader->members), viewed = 0;
    for (int member = 0; member < leader->members; member++)
        viewed += leader[member].bytes + !!(leader->use & AE_USE_WRITTEN);
    ae_index stride = leader->rank ? leader->dimensions[leader->rank - 1].stride : 0;
    int fetched = !(leader->use & AE_USE_READ) ? 0 : is_run(stride, width, true) ? (int)stride : width;
    int elements = (int)(bytes / (viewed + fetched));
    elements = elements < LEAST_WINDOW_ELEMENTS ? 0 : launch->settings.tiny_windows ? TINY_WINDOW_ELEMENTS : elements;
    for (int member = 0; member < leader->members; member++)
        leader[member].window = elements;
    leader->window_gets =
        fetched ? (BatchSize){WINDOW_GET_BYTES + elements * fetched, WINDOW_GET_ELEMENTS} : (BatchSize){0};
}

/* Gives a window to each region that is not resident, from at most `budget` bytes. */
static void size_windows(const Launch *launch, double budget)
{
    JobRegion *end = launch->regions + launch->job->region_count;
    double wanted = 0;
    for (const JobRegion *leader = launch->regions; leader < end; leader += leader->members)
        wanted += wanted_window_bytes(launch, leader);
    for (JobRegion *leader = launch->regions; leader < end; leader += leader->members)
        size_window(launch, leader, wanted_window_bytes(launch, leader) * fmin(budget / fmax(wanted, 1), 1));
}

/* Whether some region has nothing better than the cache for most of its accesses. */
static bool has_misses(const Launch *launch)
{
    for (const JobRegion *region = launch->regions; region < launch->regions + launch->job->region_count; region++)
        if (!region->capacity && !(region->use & AE_USE_WINDOWED))
            return true;
    return false;
}

static int wanted_sets(const Estimator *estimator)
{
    const Launch *launch = estimator->launch;
    bool is_shared = launch->stage->needs_scratch && estimator->has_locals;
    int sets = !launch->job->region_count || !estimator->has_locals ? MANY_SETS : FEW_SETS;
    for (const JobRegion *region = launch->regions; region < launch->regions + launch->job->region_count; region++) {
        is_shared |= region->capacity != 0;
        if (!region->capacity || region->use & USE_UNSURE) {
            bool is_streamed = region->window && (region->use & (AE_USE_WINDOWED | USE_UNSURE)) == AE_USE_WINDOWED;
            sets = ae_max_int(sets, is_streamed ? SOME_SETS : MANY_SETS);
        }
    }
    return is_shared ? sets : ALL_SETS;
}

void ae_provide_for_rest(const Estimator *estimator)
{
    const Launch *launch = estimator->launch;
    Job *job = launch->job;
    job->cache_sets = 1;
    size_windows(launch, 0);
    size_windows(launch, fmin(ae_store_room(launch) / (has_misses(launch) ? 4 : 3), ALL_WINDOWS_BYTES));
    for (job->cache_sets = wanted_sets(estimator); job->cache_sets > 1 && ae_store_room(launch) < 0;)
        job->cache_sets -= job->cache_sets / 16 + 1;
}

int16_t ae_strip_length(const Launch *launch)
{
    int turns = launch->settings.cache_only ? 0 : LONGEST_STRIP;
    for (const JobRegion *region = launch->regions; region < launch->regions + launch->job->region_count; region++)
        if (region->window && region->use & AE_USE_WINDOWED)
            turns = ae_min_int(turns, region->window / STRIPS_IN_A_WINDOW);
    return (int16_t)(turns > QUADWORD ? turns / QUADWORD * QUADWORD : turns);
}

static BatchSize batch_size(Traffic traffic, double scale)
{
    return (BatchSize){LEAST_BATCH_BYTES + (int)(traffic.bytes * scale) / QUADWORD * QUADWORD,
                       LEAST_BATCH_ELEMENTS + (int)(traffic.elements * scale)};
}

void ae_divide_store(const Estimator *estimator, const Estimate *estimate)
{
    const Launch *launch = estimator->launch;
    Job *job = launch->job;
    bool is_all_resident = true;
    Traffic streamed = stream_puts(launch);
    ae_estimate(estimator, estimate->sizes, estimate->walk);
    for (int i = 0; i < job->region_count; i++) {
        JobRegion *region = &launch->regions[i];
        region->capacity = region->capacity ? (int)fmax(estimator->volumes[i], 1) : 0;
        is_all_resident &= region->capacity != 0;
    }
    double left = fmax(ae_store_room(launch) - estimate->views - estimate->locals, 0);
    double scale =
        fmin(left / fmax(batch_bytes(estimate->gets, estimate->puts), 1), is_all_resident ? MOST_BATCH_GROWTH : 1);
    job->gets = batch_size(estimate->gets, scale);
    job->puts = batch_size(estimate->puts, scale);
    job->puts.bytes += (int)streamed.bytes;
    job->puts.elements += (int)streamed.elements;
    job->local_bytes = (int)estimate->locals;
    left -= scale * batch_bytes(estimate->gets, estimate->puts);
    if (!is_all_resident)
        job->cache_sets += (int)(fmax(left, 0) / CACHE_SET_BYTES);
}
