/* Enqueues a stage's tiles, a wave at a time, so that no work-group ever waits for another. */
#include "runtime/opencl/job.h"

#include "runtime/core/record.h"

#include <stdlib.h>

enum { MAX_BATCH = 1 << 20, MAX_SLOTS = 1 << 16, MAX_SCRATCH_BYTES = 256 << 20, MAX_UNFINISHED = 1024 };

static ae_index group_items(const Job *job)
{
    return (ae_index)job->items[0] * (ae_index)job->items[1];
}

bool ae_job_open(Job *job)
{
    Device *device = job->device;
    job->batch = ae_min(job->wave_width, job->stage->merge ? MAX_SLOTS : MAX_BATCH);
    if (job->grid.scratch_bytes) {
        ae_index group_bytes = job->grid.scratch_bytes * group_items(job);
        ae_index room = ae_min(MAX_SCRATCH_BYTES, (ae_index)device->max_allocation / 4);
        job->batch = ae_max(1, ae_min(job->batch, room / group_bytes));
        if (!(job->scratch = ae_cl_buffer(device, 0, job->batch * group_bytes, NULL, "local arrays")))
            return false;
    }
    job->slots = ae_min(MAX_SLOTS, job->batch * ae_min(job->waves, MAX_SLOTS));
    if (job->stage->merge &&
        !(job->partials = ae_cl_buffer(device, 0, job->slots * job->stage->totals_bytes, NULL, "partial results")))
        return false;
    return !job->stage->checks || (job->failure = ae_cl_buffer(device, CL_MEM_COPY_HOST_PTR, sizeof(AeFailure),
                                                               &(AeFailure){{0}, 0}, "checks"));
}

void ae_job_close(Job *job)
{
    cl_mem buffers[] = {job->partials, job->failure, job->scratch};
    for (size_t i = 0; i < sizeof buffers / sizeof(cl_mem); i++)
        if (buffers[i])
            clReleaseMemObject(buffers[i]);
}

static void pass(const Job *job, int position, size_t bytes, const void *value)
{
    ae_cl_check(job->device, clSetKernelArg(job->kernel, (cl_uint)position, bytes, value), "pass an argument");
}

/* In the order of AE_STAGE. */
enum { INPUTS, GRID, PARTIALS, FAILURE, SCRATCH, SHARES, STAGED, VIEWS };

static void pass_arguments(const Job *job)
{
    pass(job, INPUTS, (size_t)job->stage->inputs_bytes, job->inputs);
    pass(job, PARTIALS, sizeof(cl_mem), &job->partials);
    pass(job, FAILURE, sizeof(cl_mem), &job->failure);
    pass(job, SCRATCH, sizeof(cl_mem), &job->scratch);
    pass(job, SHARES, (size_t)((job->stage->merge ? group_items(job) : 1) * job->stage->totals_bytes), NULL);
    pass(job, STAGED, (size_t)ae_max(job->grid.staged_bytes, sizeof(cl_long)), NULL);
    for (int view = 0; view < job->stage->view_count; view++) {
        pass(job, VIEWS + 2 * view, sizeof(cl_mem), &job->views[view].buffer);
        pass(job, VIEWS + 2 * view + 1, sizeof(cl_long), &job->views[view].offset);
    }
}

static void read_buffer(const Job *job, cl_mem buffer, size_t bytes, void *to)
{
    ae_cl_check(job->device, clEnqueueReadBuffer(job->device->queue, buffer, CL_TRUE, 0, bytes, to, 0, NULL, NULL),
                "finish a kernel");
    job->device->unfinished = 0;
}

static void stop_if_failed(const Job *job)
{
    AeFailure failure;
    read_buffer(job, job->failure, sizeof failure, &failure);
    if (!failure.check)
        return;
    const AeClCheck *check = &job->stage->checks[failure.check - 1];
    const ae_index *v = failure.shown;
    ae_check_failed(check->where, check->message, v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9], v[10],
                    v[11], v[12], v[13], v[14], v[15]);
}

static void merge_partials(Job *job)
{
    size_t bytes = (size_t)job->stage->totals_bytes, count = (size_t)job->grid.slot;
    char *partials = ae_allocate(count, bytes);
    read_buffer(job, job->partials, count * bytes, partials);
    for (size_t slot = 0; slot < count; slot++)
        job->stage->merge(job->inputs, job->totals, partials + slot * bytes);
    free(partials);
    job->grid.slot = 0;
}

static void enqueue(Job *job, ae_index groups)
{
    Device *device = job->device;
    if (job->stage->merge && job->grid.slot + groups > job->slots)
        merge_partials(job);
    pass(job, GRID, sizeof job->grid, &job->grid);
    size_t all[2] = {job->items[0] * (size_t)groups, job->items[1]};
    ae_cl_check(device, clEnqueueNDRangeKernel(device->queue, job->kernel, 2, NULL, all, job->items, 0, NULL, NULL),
                "start a kernel");
    job->grid.slot += groups;
    if (++device->unfinished > MAX_UNFINISHED)
        ae_cl_wait(device);
    /* A later wave would compute with what the failed one left undone. */
    if (job->failure)
        stop_if_failed(job);
    ae_report_add(device->launch, "enqueues", 1);
}

static void report(const Job *job)
{
    static const char *const shapes[] = {"vector_stages", "group_stages", "single_stages"};
    AeLaunch *launch = job->device->launch;
    ae_report_tiles(launch, job->tiling.total);
    ae_report_add(launch, shapes[job->shape], 1);
    ae_report_max(launch, "work_groups", ae_min(job->batch, job->tiling.total / job->waves + (job->waves > 1)));
    ae_report_max(launch, "work_items", group_items(job));
    ae_report_max(launch, "local_bytes", job->grid.staged_bytes);
    ae_report_add(launch, "bytes_in_again", 0);
    ae_report_add(launch, "bytes_out_again", 0);
}

void ae_job_run(Job *job)
{
    AeGrid *grid = &job->grid;
    pass_arguments(job);
    for (grid->wave = 0; grid->wave < job->waves; grid->wave++)
        for (grid->skipped = 0; grid->skipped < job->wave_width; grid->skipped += job->batch)
            enqueue(job, ae_min(job->batch, job->wave_width - grid->skipped));
    if (job->stage->merge)
        merge_partials(job);
    ae_report_tiling(job->device->launch, job->tiling.band, job->tiling.size);
    if (job->device->launch->reporting)
        report(job);
}
