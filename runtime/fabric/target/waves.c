/* Orders a launch's tiles into waves and passes. A wave is the tiles whose places on the carrying axes have one sum.
 * Within a pass, tiles that are neighbours in the band are neighbours on the fabric. */
#include "job.h"

#include <stdlib.h>

typedef struct {
    Job *job;
    int order[AE_MAX_AXES], ordered; /* the axes but x, outermost first: those that carry, the others, then y */
    ae_index place[AE_MAX_AXES];
    AeSpan strip; /* the places along x that a row of PEs takes */
    AeTile *tiles;
    int count, width;
} Walk;

static void run_pass(Walk *walk)
{
    if (walk->count && !job_has_failed(walk->job))
        ae_job_run_pass(walk->job, walk->tiles, walk->count, (int)ae_min(walk->width, walk->count));
    walk->count = 0;
}

static void add_line(Walk *walk)
{
    Job *job = walk->job;
    for (ae_index x = walk->strip.first; x <= walk->strip.last; x++) {
        if (job->x_axis != NO_AXIS)
            walk->place[job->x_axis] = x;
        ae_tiling_tile(&job->tiling, walk->place, &walk->tiles[walk->count++]);
    }
    if (walk->count == walk->width * job->height)
        run_pass(walk);
}

/* The largest sum of places on the carrying axes from `level` on. */
static ae_index last_wave(const Walk *walk, int level)
{
    const AeTiling *tiling = &walk->job->tiling;
    ae_index sum = 0;
    for (; level < walk->ordered; level++)
        if (tiling->band->axes[walk->order[level]].carries)
            sum += tiling->count[walk->order[level]] - 1;
    return sum;
}

/* Adds the lines whose places on the carrying axes from `level` on add up to `sum`. */
static void add_lines(Walk *walk, int level, ae_index sum)
{
    if (level == walk->ordered) {
        add_line(walk);
        return;
    }
    const AeTiling *tiling = &walk->job->tiling;
    int axis = walk->order[level];
    bool carries = tiling->band->axes[axis].carries;
    AeSpan places = {0, tiling->count[axis] - 1};
    if (carries)
        places = (AeSpan){ae_max(0, sum - last_wave(walk, level + 1)), ae_min(places.last, sum)};
    for (walk->place[axis] = places.first; walk->place[axis] <= places.last; walk->place[axis]++)
        add_lines(walk, level + 1, carries ? sum - walk->place[axis] : sum);
}

/* Lines lie side by side if there are more of them than rows of PEs, and room for it. */
static int pass_width(const Walk *walk)
{
    const Job *job = walk->job;
    int length = (int)span_length(walk->strip), beside = job->width / length;
    if (job->x_axis == NO_AXIS)
        return job->width;
    if (job->panel)
        return length;
    double lines = 1;
    for (int level = 0; level < walk->ordered; level++)
        if (level > 0 || !job->tiling.band->axes[walk->order[level]].carries)
            lines *= (double)job->tiling.count[walk->order[level]];
    return length * (lines >= (double)beside * job->height ? beside : (int)parts((ae_index)lines, job->height));
}

static void order_axes(Walk *walk)
{
    const Job *job = walk->job;
    const AeBand *band = job->tiling.band;
    for (int axis = 0; axis < band->rank; axis++)
        if (band->axes[axis].carries)
            walk->order[walk->ordered++] = axis;
    for (int axis = 0; axis < band->rank; axis++)
        if (!band->axes[axis].carries && axis != job->x_axis && axis != job->y_axis)
            walk->order[walk->ordered++] = axis;
    if (job->y_axis != NO_AXIS)
        walk->order[walk->ordered++] = job->y_axis;
}

void ae_job_run_waves(Job *job)
{
    Walk walk = {job, .tiles = ae_sim_resize(NULL, (size_t)job->width * (size_t)job->height * sizeof(AeTile))};
    order_axes(&walk);
    ae_index along_x = job->x_axis == NO_AXIS ? 1 : job->tiling.count[job->x_axis];
    for (ae_index wave = 0; wave <= last_wave(&walk, 0); wave++)
        for (ae_index x = 0; x < along_x; x += job->width) {
            walk.strip = (AeSpan){x, ae_min(x + job->width, along_x) - 1};
            walk.width = pass_width(&walk);
            add_lines(&walk, 0, wave);
            run_pass(&walk);
        }
    free(walk.tiles);
}
