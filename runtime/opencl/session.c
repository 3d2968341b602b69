/* A kernel's hold on the device, and what keeps the host's view of memory right meanwhile. */
#include "runtime/opencl/job.h"

#include <pthread.h>
#include <stdint.h>

enum { KEPT_SCRATCH_BYTES = 4 << 20 };
static const Hull EVERYWHERE = {-HULL_LIMIT, HULL_LIMIT};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Device device;
static Memory memory = {.device = &device};

/* A driver's threads and queues do not survive a fork. */
static bool lost_device;

static void note_fork(void)
{
    lost_device = device.id;
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    device.unfinished = 0;
    memory = (Memory){.device = &device};
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

void ae_cl_enter(AeLaunch *launch)
{
    pthread_mutex_lock(&lock);
    device.launch = launch;
    if (!device.id) {
        Startup startup;
        ae_cl_begin_startup(&startup);
        ae_cl_open(&device);
        ae_cl_end_startup(&device, &startup);
    }
    memory.in_place = device.in_place;
}

void ae_cl_release(void)
{
    for (Mirror *mirror = memory.mirrors; mirror; mirror = mirror->next)
        ae_mirror_fetch(&memory, mirror, EVERYWHERE);
    ae_mirrors_free(&memory);
}

void ae_cl_leave(void)
{
    for (Mirror *mirror = memory.mirrors; mirror; mirror = mirror->next) {
        ae_runs_remove(&mirror->stored, &mirror->unwanted);
        ae_runs_remove(&mirror->touched, &mirror->unwanted);
    }
    ae_cl_release();
    ae_workspace_trim(&device.scratch, KEPT_SCRATCH_BYTES);
    ae_runs_clear(&memory.crossed[0]);
    ae_runs_clear(&memory.crossed[1]);
    pthread_mutex_unlock(&lock);
}

static Hull range_at(const void *address, ae_index bytes)
{
    return (Hull){(intptr_t)address, (intptr_t)address + bytes};
}

void *ae_cl_before_load(void *address, ae_index bytes)
{
    /* The host often goes on to read what lies nearby, and a transfer costs more than a page does. */
    enum { FETCHED_AHEAD = 4096 };
    Hull range = range_at(address, bytes);
    for (Mirror *mirror = memory.mirrors; mirror; mirror = mirror->next)
        if (memory.in_place && device.unfinished && ae_runs_meet(&mirror->extent, range))
            ae_cl_wait(&device);
        else if (ae_runs_meet(&mirror->stored, range) || ae_runs_meet(&mirror->touched, range))
            ae_mirror_fetch(&memory, mirror, bytes > FETCHED_AHEAD ? range : range_at(address, FETCHED_AHEAD));
    return address;
}

void ae_cl_forget(void *address, ae_index bytes)
{
    Hull range = range_at(address, bytes);
    for (Mirror *mirror = memory.mirrors; mirror && bytes > 0; mirror = mirror->next) {
        if (memory.in_place && ae_runs_meet(&mirror->extent, range))
            ae_cl_wait(&device);
        if (!ae_runs_meet(&mirror->present, range))
            continue;
        ae_runs_remove(&mirror->present, ONE_RUN(range));
        ae_runs_remove(&mirror->stored, ONE_RUN(range));
        ae_runs_remove(&mirror->touched, ONE_RUN(range));
        ae_runs_remove(&mirror->unwanted, ONE_RUN(range));
    }
}

/* The value that is stored may be computed from the old one after this call. */
void *ae_cl_before_store(void *address, ae_index bytes)
{
    ae_cl_forget(ae_cl_before_load(address, bytes), bytes);
    return address;
}

void ae_cl_before_table(void *origin, ae_index first, ae_index last, ae_index stride)
{
    AeArray table = {.bytes = sizeof(void *), .rank = 1, .dimensions = &(AeDimension){first, last, stride}};
    Hull hull;
    if (ae_array_hull(&table, &hull) == HULL_FOUND)
        ae_cl_before_load(AE_ADDRESS(origin, hull.begin), hull.end - hull.begin);
}

bool ae_cl_wants_inspection(const AeArray *arrays, int count)
{
    /* Copying so much in vain costs less than finding out. */
    enum { HARMLESS_BYTES = 1 << 20 };
    for (const AeArray *array = arrays; array < arrays + count; array++) {
        Hull hull;
        if (array->flags & AE_ARRAY_EXACT || !(array->table || array->base))
            continue;
        HullStatus status = ae_array_hull(array, &hull);
        ae_index bytes = status == HULL_FOUND ? hull.end - hull.begin : 0, base = (intptr_t)array->base;
        if (status == HULL_TOO_LARGE || (cl_ulong)bytes > device.max_allocation / 2)
            return true;
        if (!memory.in_place && bytes > HARMLESS_BYTES &&
            !(ae_is_readable(base + hull.begin) && ae_is_readable(base + hull.end - 1)))
            return true;
    }
    return false;
}

static bool open_views(Job *job)
{
    if (ae_views_open(&memory, job->stage, job->arrays, job->regions, job->views))
        return true;
    /* The mirrors of earlier stages may have taken the room, or rows may lie too far apart to be used in place. */
    ae_views_close(job->stage, job->views);
    ae_cl_release();
    memory.in_place = false;
    return ae_views_open(&memory, job->stage, job->arrays, job->regions, job->views);
}

const char *ae_cl_run(const AeClStage *stage, int version, const AeBand *band, const AeArray *arrays,
                      const ae_index *regions, const void *inputs, void *totals, ae_index scratch_bytes)
{
    if (lost_device)
        return "the OpenCL device was opened before this process was forked";
    if (ae_cl_lacks(&device, stage->program))
        return device.reason;
    View views[stage->view_count + 1];
    for (int view = 0; view < stage->view_count; view++)
        views[view] = (View){0};
    Job job = {.device = &device,
               .stage = stage,
               .version = &stage->versions[version],
               .arrays = arrays,
               .regions = regions,
               .inputs = inputs,
               .totals = totals,
               .views = views,
               .band = *band,
               .grid.scratch_bytes = scratch_bytes};
    bool ran = ae_job_plan(&job) && (!job.tiling.total || (open_views(&job) && ae_job_open(&job) && ae_job_run(&job)));
    if (ran && job.tiling.total)
        ae_views_note_stores(&memory, stage, arrays, regions);
    ae_job_close(&job);
    ae_views_close(stage, views);
    if (device.launch->verifying)
        ae_cl_release();
    return ran ? NULL : device.reason;
}
