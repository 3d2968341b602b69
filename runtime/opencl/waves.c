/* Enqueues a stage's tiles, a wave at a time, so that no work-group ever waits for another. */
#include "runtime/opencl/job.h"

#include "runtime/core/record.h"

#include <stdlib.h>

enum { MAX_BATCH = 1 << 20, MAX_SLOTS = 1 << 16, MAX_SCRATCH_BYTES = 256 << 20, MAX_UNFINISHED = 1024 };

bool ae_job_open(Job *job)
{
    Device *device = job->device;
    const AeClStage *stage = job->stage;
    ae_index group_bytes = job->grid.scratch_bytes * ae_job_items(job);
    ae_index room = ae_min(MAX_SCRATCH_BYTES, (ae_index)device->max_allocation / 4);
    job->batch = ae_min(job->wave_width, stage->merge ? MAX_SLOTS : MAX_BATCH);
    if (group_bytes)
        job->batch = ae_max(1, ae_min(job->batch, room / group_bytes));
    job->slots = stage->merge ? ae_min(MAX_SLOTS, job->batch * ae_min(job->waves, MAX_SLOTS)) : 0;
    return ae_workspace_reserve(device, &device->scratch, job->batch * group_bytes, false, "local arrays") &&
           ae_workspace_reserve(device, &device->partials, job->slots * stage->totals_bytes, false,
                                "partial results") &&
           ae_workspace_reserve(device, &device->failure, stage->checks ? sizeof(AeFailure) : 0, true, "checks") &&
           ae_job_queue_tiles(job);
}

void ae_job_close(Job *job)
{
    if (job->queue)
        clReleaseMemObject(job->queue);
}

static void pass(const Job *job, int position, size_t bytes, const void *value)
{
    ae_cl_check(job->device, clSetKernelArg(job->kernel, (cl_uint)position, bytes, value), "pass an argument");
}

/* In the order of AE_STAGE. */
enum { INPUTS, GRID, PARTIALS, FAILURE, QUEUE, SCRATCH, SHARES, STAGED, VIEWS };

static void pass_arguments(const Job *job)
{
    pass(job, INPUTS, (size_t)job->stage->inputs_bytes, job->inputs);
    pass(job, PARTIALS, sizeof(cl_mem), &job->device->partials.buffer);
    pass(job, FAILURE, sizeof(cl_mem), &job->device->failure.buffer);
    pass(job, QUEUE, sizeof(cl_mem), &job->queue);
    pass(job, SCRATCH, sizeof(cl_mem), &job->device->scratch.buffer);
    pass(job, SHARES, (size_t)((job->stage->merge ? ae_job_items(job) : 1) * job->stage->totals_bytes), NULL);
    pass(job, STAGED, (size_t)ae_max(job->grid.staged_bytes, sizeof(cl_long)), NULL);
    for (int view = 0; view < job->stage->view_count; view++) {
        pass(job, VIEWS + 2 * view, sizeof(cl_mem), &job->views[view].buffer);
        pass(job, VIEWS + 2 * view + 1, sizeof(cl_long), &job->views[view].offset);
    }
}

static void stop_if_failed(const Job *job)
{
    AeFailure copy;
    const AeFailure *failure = ae_workspace_read(job->device, &job->device->failure, sizeof copy, &copy);
    if (!failure->check)
        return;
    const AeClCheck *check = &job->stage->checks[failure->check - 1];
    const ae_index *v = failure->shown;
    ae_check_failed(check->where, check->message, v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9], v[10],
                    v[11], v[12], v[13], v[14], v[15]);
}

static void merge_partials(Job *job)
{
    size_t bytes = (size_t)job->stage->totals_bytes, count = (size_t)job->grid.slot;
    char *copy = job->device->partials.host ? NULL : ae_allocate(count, bytes);
    const char *partials = ae_workspace_read(job->device, &job->device->partials, count * bytes, copy);
    for (size_t slot = 0; slot < count; slot++)
        job->stage->merge(job->inputs, job->totals, partials + slot * bytes);
    free(copy);
    job->grid.slot = 0;
}

static cl_int start_groups(const Job *job, ae_index groups)
{
    pass(job, GRID, sizeof job->grid, &job->grid);
    size_t all[2] = {job->items[0] * (size_t)groups, job->items[1]};
    return clEnqueueNDRangeKernel(job->device->queue, job->kernel, 2, NULL, all, job->items, 0, NULL, NULL);
}

/* PoCL compiles the last step when a kernel first starts, which the report should not take for its work. A group's
 * kernel cannot return early, since that would put its barriers under a condition. */
static void warm_up(Job *job)
{
    ae_cl_wait(job->device);
    Startup startup;
    ae_cl_begin_startup(&startup);
    job->grid.idle = true;
    job->device->unfinished += start_groups(job, job->batch) == CL_SUCCESS;
    ae_cl_wait(job->device);
    job->grid.idle = false;
    ae_cl_end_startup(job->device, &startup);
}

static cl_int enqueue(Job *job, ae_index groups)
{
    Device *device = job->device;
    if (job->stage->merge && job->grid.slot + groups > job->slots)
        merge_partials(job);
    cl_int status = start_groups(job, groups);
    if (status != CL_SUCCESS)
        return status;
    job->grid.slot += groups;
    if (++device->unfinished > MAX_UNFINISHED)
        ae_cl_wait(device);
    /* A later wave would compute with what the failed one left undone. */
    if (job->stage->checks)
        stop_if_failed(job);
    ae_report_add(device->launch, "enqueues", 1);
    return status;
}

/* Narrows the numbers of a wave's work-groups to the places on the first axis that the wave reaches. */
static Hull groups_of_wave(const Job *job)
{
    const AeTiling *tiling = &job->tiling;
    if (job->waves == 1 || !tiling->band->axes[0].carries)
        return (Hull){0, job->wave_width};
    int carrying = 0;
    for (int axis = 0; axis < tiling->band->rank; axis++)
        carrying += tiling->band->axes[axis].carries;
    if (carrying == 1)
        return (Hull){0, job->wave_width};
    ae_index places = tiling->count[0], groups = job->wave_width / places, wave = job->grid.wave;
    return (Hull){ae_max(0, wave - (job->waves - places)) * groups, ae_min(wave + 1, places) * groups};
}

static void report(const Job *job)
{
    static const char *const shapes[] = {"vector_stages", "group_stages", "single_stages"};
    AeLaunch *launch = job->device->launch;
    ae_report_tiles(launch, job->tiling.total);
    ae_report_add(launch, shapes[job->shape], 1);
    ae_report_add(launch, "whole_loops", job->stage->kind == AE_CL_WHOLE_LOOP);
    ae_report_add(launch, "team_stages", job->entry == &job->version->team);
    ae_report_max(launch, "work_groups", ae_min(job->batch, job->tiling.total / job->waves + (job->waves > 1)));
    ae_report_max(launch, "work_items", ae_job_items(job));
    ae_report_max(launch, "local_bytes", job->grid.staged_bytes);
    ae_report_add(launch, "bytes_in_again", 0);
    ae_report_add(launch, "bytes_out_again", 0);
}

bool ae_job_run(Job *job)
{
    Device *device = job->device;
    AeGrid *grid = &job->grid;
    pass_arguments(job);
    if (job->is_new && job->shape != AE_CL_GROUP && device->launch->reporting)
        warm_up(job);
    for (grid->wave = 0; grid->wave < job->waves; grid->wave++) {
        Hull groups = groups_of_wave(job);
        for (grid->skipped = groups.begin; grid->skipped < groups.end; grid->skipped += job->batch) {
            cl_int status = enqueue(job, ae_min(job->batch, groups.end - grid->skipped));
            /* Only now does a driver find that the buffers do not fit together, or the kernel in its registers. */
            if (status != CL_SUCCESS && !grid->wave && !grid->skipped)
                return !ae_cl_refuse(device, "it cannot be started on '%s': %s (%d)", device->name,
                                     ae_cl_status_name(status), status);
            ae_cl_check(device, status, "start a kernel");
        }
    }
    if (job->stage->merge)
        merge_partials(job);
    ae_report_tiling(job->device->launch, job->tiling.band, job->tiling.size);
    if (job->device->launch->reporting)
        report(job);
    return true;
}
