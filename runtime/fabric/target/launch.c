/* Launches a generated stage by itself. */
#include "job.h"

#include <stdlib.h>
#include <string.h>

static const char too_large[] = "the local arrays of one iteration do not fit the memory of a PE";

static bool is_empty(const AeBand *band)
{
    for (int axis = 0; axis < band->rank; axis++)
        if (band->axes[axis].end <= band->axes[axis].first)
            return true;
    return false;
}

/* False, with all as it was, if a PE ran out of memory. Any other fault is the product's, and stops the program. */
static bool run(Job *job)
{
    size_t totals_bytes = (size_t)job->stage->totals_bytes;
    void *old_totals = totals_bytes ? memcpy(ae_sim_allocate(totals_bytes), job->totals, totals_bytes) : NULL;
    ae_job_run_waves(job);
    AeFault fault = ae_fabric_fault(job->fabric);
    if (fault && !(fault == AE_FAULT_MEMORY && job->stores.logged))
        ae_stop("%s failed on the fabric: %s", job->stage->name, ae_fabric_diagnosis(job->fabric));
    ae_stores_end(&job->stores, job_has_failed(job));
    if (job_has_failed(job) && old_totals)
        memcpy(job->totals, old_totals, totals_bytes);
    free(old_totals);
    return !job_has_failed(job);
}

const char *ae_fabric_launch(AeLaunch *launch, const AeFabricStage *stage, const AeBand *band, const AeArray *arrays,
                             const void *inputs, void *totals)
{
    Device *device = ae_device_acquire(stage->name);
    Job job = {.launch = launch,
               .stage = stage,
               .arrays = arrays,
               .inputs = inputs,
               .totals = totals,
               .fabric = device->fabric,
               .pool = &device->pool};
    for (int i = 0; i < stage->region_count; i++)
        job.span_count += region_array(&job, i)->rank;
    job.inspected = ae_sim_allocate((size_t)job.span_count * sizeof(AeSpan));
    bool done = is_empty(band) || (ae_job_choose_tiles(&job, band) && run(&job));
    free(job.inspected);
    ae_device_release(device);
    return done ? NULL : too_large;
}
