/* One launch of a stage. */
#pragma once

#include "runtime/opencl/memory.h"

#include <aecute/opencl_c/grid.h>

typedef struct {
    Device *device;
    const AeClStage *stage;
    AeClVersion *version;
    const AeArray *arrays;
    const void *inputs;
    void *totals;
    View *views;

    AeClShape shape;
    AeClEntry *entry;
    cl_kernel kernel;
    AeTiling tiling;
    AeGrid grid;
    size_t items[2];            /* of a work-group */
    ae_index waves, wave_width; /* in work-groups, some of which may find no tile */

    ae_index batch; /* the most work-groups that are enqueued at once */
    ae_index slots; /* for partial results */
    cl_mem queue;   /* of the tiles, or NULL */
} Job;

/* Those that return a bool set the device's reason if they fail. */

/* Chooses the shape, the tiles and the work-groups. */
bool ae_job_plan(Job *job, const AeBand *band);
/* Allocates what the work-groups need besides the views. */
bool ae_job_open(Job *job);
/* It waits for the device only to merge totals or to learn of a failed check. It fails only if nothing has run. */
bool ae_job_run(Job *job);
void ae_job_close(Job *job);
