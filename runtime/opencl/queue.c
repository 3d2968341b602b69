/* Ragged batches: how much work their iterations have, and the order in which tiles are taken. */
#include "runtime/opencl/job.h"

#include "runtime/core/dealing.h"
#include "runtime/core/record.h"

#include <stdlib.h>

/* The host weighs no more iterations than this. So many more even out by themselves. */
enum { MOST_WEIGHED = 4096, SAMPLES = 64, MOST_QUEUED = 1 << 20 };

double ae_job_mean_work(const Job *job)
{
    ae_index count = job->stage->weight ? ae_job_extent(job, 0) : 0, samples = ae_min(count, SAMPLES);
    double sum = 0;
    for (ae_index i = 0; i < samples; i++)
        sum += job->stage->weight(job->inputs, job->band.axes[0].first + i * count / samples);
    return samples ? sum / (double)samples : job->band.work;
}

static void order_by_weight(const Job *job, int *order)
{
    double *weights = ae_allocate((size_t)job->tiling.total, sizeof *weights);
    for (ae_index i = 0; i < ae_job_extent(job, 0); i++)
        weights[i / job->tiling.size[0]] += job->stage->weight(job->inputs, job->band.axes[0].first + i);
    ae_heaviest_first(weights, (int)job->tiling.total, order);
    free(weights);
}

bool ae_job_queue_tiles(Job *job)
{
    ae_index total = job->tiling.total;
    bool is_claimed = job->stage->uneven && job->shape == AE_CL_VECTOR;
    bool is_weighed = job->stage->weight && ae_job_extent(job, 0) <= MOST_WEIGHED;
    if (total < 2 || total > MOST_QUEUED || !(is_claimed || (is_weighed && job->shape != AE_CL_SINGLE)))
        return true;
    int *queue = ae_allocate((size_t)total + 1, sizeof *queue);
    for (int turn = 0; turn < total; turn++)
        queue[1 + turn] = turn;
    if (is_weighed)
        order_by_weight(job, queue + 1);
    job->queue = ae_cl_buffer(job->device, CL_MEM_COPY_HOST_PTR, (total + 1) * (ae_index)sizeof *queue, queue, "tiles");
    free(queue);
    job->grid.queued = total;
    /* Those that one batch leaves undone would be claimed all the same. */
    job->wave_width = is_claimed ? job->batch : job->wave_width;
    return job->queue;
}
