/* The runtime on the PPE: it describes a launch, and then keeps out of it. */
#pragma once

#include "../boxes.h"

/* From the environment. */
typedef struct {
    int spes;
    bool cache_only;
    bool tiny_windows; /* for tests: nothing is resident, so that small arrays are streamed too */
} CellSettings;

typedef struct {
    AeLaunch *launch;
    const AeCellStage *stage;
    const AeBand *band;
    const AeArray *arrays;
    const bool *promised;
    const double *weights;
    const void *inputs;
    CellSettings settings;
    bool has_copies; /* each SPE sums into arrays of its own */
    int spes;        /* that it may use */
    Job *job;
    JobRegion *regions;
} Launch;

/* regions.c: describes the stage's regions. Those that may lie in a local store get a capacity of 1. */
void ae_describe_regions(const Launch *launch);
/* Whether a window could serve it. */
bool ae_may_stream(const Launch *launch, const JobRegion *region);
/* Once the schedule is known: which must be fetched late, and which may be kept. */
void ae_order_regions(const Launch *launch);

/* schedule.c: deals out tiles of these sizes. Successive tiles of an SPE differ along `walk` where they may. */
void ae_schedule_tiles(const Launch *launch, const ae_index *sizes, int walk, bool gains_from_neighbours);
/* Once the tiles are final: gives the SPEs equal work, if the iterations have weights. */
void ae_deal_chunks(const Launch *launch);
/* The operations of the whole band, roughly. */
double ae_band_work(const AeBand *band);

/* pipeline.c: improves the sizes that the user left open, if the stage is a recurrence. */
void ae_shape_pipeline(const Launch *launch, ae_index *sizes);

/* fit.c: chooses the tiles and divides the local store. */
void ae_fit_job(const Launch *launch);

/* pool.c: the SPEs, which persist. */
typedef struct {
    Job *jobs; /* QUEUED_JOBS of them, with what never changes filled in */
    CellSettings settings;
} Pool;

/* Takes the lock, and has the SPEs hold the program. */
Pool ae_pool_acquire(void *program);
ae_address ae_pool_scratch(void);
/* Runs the first so many jobs, one after another. */
void ae_pool_run(int jobs);
void ae_pool_release(void);

/* queue.c: the launches of one thread that have not yet run. While there are any, it has the pool. */

/* The next place in the queue, and the settings. */
Job *ae_queue_place(AeLaunch *launch, void *program, CellSettings *settings);
/* Queues the job in that place. With a `payload`, frees that once it has run. */
void ae_queue_add(const Launch *launch, void *payload);
