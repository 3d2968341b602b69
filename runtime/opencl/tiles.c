/* Chooses a stage's shape and kernel, and its tiles. */
#include "runtime/opencl/job.h"

#include <math.h>
#include <stdint.h>

/* In scalar operations: a tile must pay for being handed to a thread, and a wave of them for being enqueued. */
static const double WORK_FOR_A_TILE = 30000, PLENTY_OF_TILES = 1 << 30;
/* Less work than this keeps no more than a few groups busy. */
static const double WORK_FOR_GROUPS = 4096;

enum { WORKERS_WHEN_VERIFYING = 64 };
/* What the parts of a fused tile hand on should stay in a processor's second cache. */
enum { FUSED_ROWS = 32, FUSED_COLUMNS = 1024, MOST_FUSED_BYTES = 384 << 10 };

static void resize_tiles(Job *job, int axis, ae_index size)
{
    AeTiling *tiling = &job->tiling;
    tiling->total /= tiling->count[axis];
    tiling->size[axis] = size;
    tiling->count[axis] = (ae_job_extent(job, axis) - 1) / size + 1;
    tiling->total *= tiling->count[axis];
}

static AeTileShape with_room_for_parts(const Job *job, AeTileShape shape)
{
    for (int axis = 0, last = job->band.rank - 1; job->stage->kind == AE_CL_FUSED && axis <= last; axis++)
        shape.largest[axis] = axis < last ? FUSED_ROWS : last ? FUSED_COLUMNS : FUSED_ROWS * FUSED_COLUMNS;
    return shape;
}

static double affordable_tiles(const Job *job)
{
    return job->band.work * ae_band_iterations(&job->band) / job->version->lanes / WORK_FOR_A_TILE;
}

static void plan_vector(Job *job)
{
    const AeLaunch *launch = job->device->launch;
    double affordable = affordable_tiles(job);
    int workers = launch->verifying ? WORKERS_WHEN_VERIFYING
                  : affordable < 2  ? 1
                                    : ae_max_int(2, (int)job->device->units);
    AeTileShape shape = with_room_for_parts(job, job->version->tile);
    ae_tiling_choose(&job->tiling, launch, &job->band, &shape, workers,
                     (ae_index)(launch->verifying ? PLENTY_OF_TILES : fmin(affordable, PLENTY_OF_TILES)));
    job->grid.streaming = ae_results_stream(job->arrays, job->stage->array_count);
    job->grid.staged_bytes = job->version->is_batch ? ae_job_staging_room(job) : 0;
}

/* Its kernel walks the tiles itself. */
static void plan_single(Job *job)
{
    AeTileShape shape = with_room_for_parts(job, (AeTileShape){{0}, {0}});
    ae_tiling_choose(&job->tiling, job->device->launch, &job->band, &shape, 1, 1);
    int last = job->band.rank - 1, line = job->version->line;
    if (job->tiling.total && line && job->tiling.size[last] > line)
        resize_tiles(job, last, line);
}

/* Halves the tile until its arrays fit, and keeps its rows several times as long as it is high. */
static bool fit_parts(Job *job)
{
    enum { ROW_BIAS = 8 };
    const ae_index *size = job->tiling.size;
    ae_index room = ae_min(ae_job_staging_room(job), MOST_FUSED_BYTES);
    while ((job->grid.staged_bytes = ae_job_staged_bytes(job)) > room) {
        int last = job->band.rank - 1, cut = last;
        for (int axis = 0; axis < last; axis++)
            cut = size[axis] > 1 && size[axis] * (cut == last ? ROW_BIAS : 1) >= size[cut] ? axis : cut;
        if (size[cut] == 1)
            return !ae_cl_refuse(job->device, "its arrays do not fit in local memory");
        resize_tiles(job, cut, (size[cut] + 1) / 2);
    }
    return true;
}

/* Those who choose tiles, or verify them, want the stages that have some. */
static bool should_run_whole(const Job *job)
{
    const AeLaunch *launch = job->device->launch;
    if (launch->retiled || launch->verifying)
        return false;
    return job->shape == AE_CL_GROUP ? job->band.work < WORK_FOR_GROUPS : affordable_tiles(job) < 2;
}

/* Atomic sums need whole, aligned elements, and an extension if they have 64 bits. */
static bool can_sum_atomically(const Job *job)
{
    for (int i = 0; i < job->stage->array_count; i++) {
        const AeArray *array = &job->arrays[i];
        ae_index bits = (intptr_t)array->base + array->offset;
        for (int d = 0; d < array->rank; d++)
            bits |= array->dimensions[d].stride;
        if (array->flags & AE_ARRAY_SUMMED &&
            (bits & (array->bytes - 1) || (array->bytes == 8 && !job->device->has_long_atomics)))
            return false;
    }
    return true;
}

static void count_waves(Job *job)
{
    const AeTiling *tiling = &job->tiling;
    job->waves = job->wave_width = 1;
    bool found_last = false;
    for (int axis = job->band.rank - 1; axis >= 0; axis--) {
        const AeAxis *whole = &job->band.axes[axis];
        job->grid.first[axis] = whole->first;
        job->grid.end[axis] = whole->end;
        job->grid.size[axis] = tiling->size[axis];
        job->grid.count[axis] = tiling->count[axis];
        if (job->shape == AE_CL_SINGLE)
            continue;
        job->waves += whole->carries ? tiling->count[axis] - 1 : 0;
        job->wave_width *= whole->carries && !found_last ? 1 : tiling->count[axis];
        found_last |= whole->carries;
    }
}

static bool has_room_for_parameters(const Job *job)
{
    enum { POINTERS = 6, WORD = 8 };
    Device *device = job->device;
    size_t bytes =
        (size_t)job->stage->inputs_bytes + sizeof(AeGrid) + (size_t)(POINTERS + 2 * job->stage->view_count + 1) * WORD;
    return bytes <= device->max_parameter_bytes ||
           !ae_cl_refuse(device, "its variables take %zu bytes, but the device '%s' passes a kernel at most %zu", bytes,
                         device->name, device->max_parameter_bytes);
}

bool ae_job_plan(Job *job)
{
    static void (*const planners[])(Job *) = {plan_vector, ae_job_plan_groups, plan_single};
    if (!has_room_for_parameters(job))
        return false;
    job->shape = can_sum_atomically(job) ? job->device->shape : AE_CL_SINGLE;
    if (job->stage->kind == AE_CL_WHOLE_LOOP && !should_run_whole(job))
        return !ae_cl_refuse(job->device, "its stages are worth their launches");
    job->band.work = ae_job_mean_work(job);
    bool is_team = job->shape == AE_CL_GROUP && ae_job_suits_a_team(job);
    job->entry = is_team ? &job->version->team : &job->version->usual;
    job->is_new = !job->entry->built[job->shape];
    job->kernel = ae_cl_kernel(job->device, job->stage->program, job->entry, job->shape, is_team);
    job->items[0] = job->items[1] = 1;
    planners[job->shape](job);
    if (job->tiling.total && job->stage->kind == AE_CL_FUSED && !fit_parts(job))
        return false;
    if (job->tiling.total)
        count_waves(job);
    return true;
}
