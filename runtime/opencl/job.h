/* One launch of a stage. */
#pragma once

#include "runtime/opencl/memory.h"

#include <aecute/opencl_c/grid.h>

typedef struct {
    Device *device;
    const AeClStage *stage;
    AeClVersion *version;
    const AeArray *arrays;
    const ae_index *regions;
    const void *inputs;
    void *totals;
    View *views;

    AeClShape shape;
    AeClEntry *entry;
    cl_kernel kernel;
    bool is_new; /* the kernel has never been started */
    AeBand band; /* with the work that the weights show */
    AeTiling tiling;
    AeGrid grid;
    size_t items[2];            /* of a work-group */
    ae_index waves, wave_width; /* in work-groups, some of which may find no tile */

    ae_index batch; /* the most work-groups that are enqueued at once */
    ae_index slots; /* for partial results */
    cl_mem queue;   /* of the tiles, or NULL */
} Job;

static inline ae_index ae_job_items(const Job *job)
{
    return (ae_index)job->items[0] * (ae_index)job->items[1];
}

static inline ae_index ae_job_extent(const Job *job, int axis)
{
    return ae_max(job->band.axes[axis].end - job->band.axes[axis].first, 0);
}

/* Those that return a bool set the device's reason if they fail. */

/* Chooses the shape, the tiles and the work-groups. */
bool ae_job_plan(Job *job);
/* groups.c: the same for the shape `group`. */
bool ae_job_suits_a_team(const Job *job);
void ae_job_plan_groups(Job *job);
/* What is left of local memory for a tile's regions or arrays, and what one of full size wants of it. */
ae_index ae_job_staging_room(const Job *job);
ae_index ae_job_staged_bytes(const Job *job);

/* queue.c */
double ae_job_mean_work(const Job *job);
/* Makes the queue, if the tiles need one. */
bool ae_job_queue_tiles(Job *job);

/* Allocates what the work-groups need besides the views. */
bool ae_job_open(Job *job);
/* It waits for the device only to merge totals or to learn of a failed check. It fails only if nothing has run. */
bool ae_job_run(Job *job);
void ae_job_close(Job *job);
