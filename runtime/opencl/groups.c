/* Fits the work-groups of the shape `group`, and their tiles, to the limits of the device. */
#include "runtime/opencl/job.h"

enum { GROUP_ITEMS = 256, GROUP_COLUMNS = 64, MANY_GROUPS = 1024, WAVEFRONT_STEPS = 256 };
enum { TEAM_ITEMS = 128, CHAIN_ITEMS = 32 };
/* Work-items can keep a device busy with so many iterations. A team pays only for one with so much work. */
static const double PLENTY_OF_ITERATIONS = 16384, WORK_FOR_A_TEAM = 512;
/* Iterations of so much work are spread over the compute units before they are packed into groups. */
static const double LONG_ITERATION = 1 << 14;

/* The least power of two that covers `wanted`, or the greatest within `most`. */
static size_t items_for(ae_index wanted, size_t most)
{
    size_t items = 1;
    while ((ae_index)items < wanted && 2 * items <= most)
        items *= 2;
    return items;
}

static ae_index requested_extent(const Job *job, int axis)
{
    return ae_tile_request(job->device->launch, &job->band.axes[axis]);
}

static ae_index tile_extent(const Job *job, int axis)
{
    ae_index requested = requested_extent(job, axis);
    return requested ? ae_min(requested, ae_job_extent(job, axis)) : ae_job_extent(job, axis);
}

/* A quarter is left to the compiler, and to the alignment of the parameters. */
static ae_index usable_local_bytes(const Device *device)
{
    return (ae_index)device->local_bytes * 3 / 4;
}

ae_index ae_job_staging_room(const Job *job)
{
    return usable_local_bytes(job->device) - ae_job_items(job) * job->stage->totals_bytes;
}

ae_index ae_job_staged_bytes(const Job *job)
{
    const AeTiling *tiling = &job->tiling;
    ae_index middle[AE_MAX_AXES];
    for (int axis = 0; axis < job->band.rank; axis++)
        middle[axis] = (tiling->count[axis] - 1) / 2;
    AeTile tile;
    ae_tiling_tile(tiling, middle, &tile);
    return job->version->staged_bytes(job->inputs, &tile);
}

/* What the kernel, the local memory and the room for local arrays allow. */
static size_t most_items(const Job *job, size_t wanted)
{
    const Device *device = job->device;
    AeClLocalBytes local = job->entry->local;
    size_t most = 1;
    clGetKernelWorkGroupInfo(job->kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    most = ae_min_unsigned(most, (usable_local_bytes(device) - local.fixed) / (job->stage->totals_bytes + local.each));
    if (job->grid.scratch_bytes)
        most = ae_min_unsigned(most, device->max_allocation / 16 / (size_t)job->grid.scratch_bytes);
    return ae_min_unsigned(most, wanted);
}

static size_t items_along(const Job *job, int dimension, ae_index wanted, size_t most)
{
    return items_for(wanted, ae_min_unsigned(most, job->device->max_items[dimension]));
}

static double cut_iterations(const Job *job)
{
    AeBand cut = job->band;
    cut.rank = job->stage->cut_axes;
    return ae_band_iterations(&cut);
}

static size_t wanted_items(const Job *job)
{
    enum { GROUPS_FOR_A_UNIT = 4 };
    double iterations = cut_iterations(job);
    if (iterations >= (double)GROUP_ITEMS * MANY_GROUPS)
        return GROUP_ITEMS;
    ae_index share = (ae_index)iterations / GROUPS_FOR_A_UNIT / job->device->units;
    return job->band.work >= LONG_ITERATION ? items_for(share, GROUP_COLUMNS) : GROUP_COLUMNS;
}

/* Along a vast row a work-item takes several turns, which spreads the cost of starting and of merging. */
static void shape_row(Job *job, ae_index *tile)
{
    int axis = job->stage->column_axis;
    job->items[0] = items_along(job, 0, tile_extent(job, axis), most_items(job, wanted_items(job)));
    ae_index items = (ae_index)job->items[0];
    tile[axis] = items * ae_max(1, ae_min(ae_job_extent(job, axis) / items / MANY_GROUPS / 4, 16));
}

static void shape_rectangle(Job *job, ae_index *tile)
{
    int columns = job->stage->column_axis, rows = job->stage->row_axis;
    size_t most = most_items(job, wanted_items(job));
    job->items[0] = items_along(job, 0, tile_extent(job, columns), most / 4);
    job->items[1] = items_along(job, 1, tile_extent(job, rows) / job->version->rows, most / job->items[0]);
    tile[columns] = (ae_index)job->items[0];
    tile[rows] = (ae_index)job->items[1] * job->version->rows;
}

/* A longer tile would spend less of its time filling its pipeline, but make the waves narrower. */
static void shape_wavefront(Job *job, ae_index *tile)
{
    int across = job->stage->column_axis, rows = job->version->rows;
    job->items[0] = items_along(job, 0, (tile_extent(job, across) + rows - 1) / rows,
                                most_items(job, rows > 1 ? CHAIN_ITEMS : GROUP_COLUMNS));
    tile[across] = (ae_index)job->items[0] * rows;
    tile[job->stage->row_axis] = WAVEFRONT_STEPS;
}

/* A tile reads global memory if its regions do not fit, or if it would use little of them, as of a large table. */
static ae_index bytes_worth_staging(const Job *job)
{
    enum { BYTES_FOR_AN_OPERATION = 8 };
    double work = job->band.work;
    for (int axis = 0; axis < job->band.rank; axis++)
        work *= (double)job->tiling.size[axis];
    ae_index wanted = ae_job_staged_bytes(job);
    return wanted <= ae_job_staging_room(job) && (double)wanted <= work * BYTES_FOR_AN_OPERATION ? wanted : 0;
}

bool ae_job_suits_a_team(const Job *job)
{
    const AeClEntry *team = &job->version->team;
    if (!team->name ||
        team->local.fixed + team->local.each + job->stage->totals_bytes > usable_local_bytes(job->device))
        return false;
    bool has_wide_tiles = false;
    for (int axis = 0; axis < job->band.rank; axis++)
        has_wide_tiles |= requested_extent(job, axis) > 1;
    bool are_few = !has_wide_tiles && ae_band_iterations(&job->band) < PLENTY_OF_ITERATIONS;
    return !job->band.rank || (job->band.work >= WORK_FOR_A_TEAM && (job->version->prefers_team || are_few));
}

void ae_job_plan_groups(Job *job)
{
    const AeClStage *stage = job->stage;
    AeTileShape shape = {{0}, {0}};
    for (int axis = 0; axis < stage->cut_axes && stage->column_axis >= 0; axis++)
        shape.largest[axis] = !job->band.axes[axis].carries;
    bool is_team = job->entry == &job->version->team;
    if (is_team)
        job->items[0] = items_along(job, 0, TEAM_ITEMS, most_items(job, TEAM_ITEMS));
    else if (stage->row_axis >= 0)
        (job->band.axes[stage->row_axis].carries ? shape_wavefront : shape_rectangle)(job, shape.largest);
    else if (stage->column_axis >= 0)
        shape_row(job, shape.largest);
    for (int axis = 0; axis < job->band.rank; axis++)
        shape.multiple[axis] = shape.largest[axis];
    ae_tiling_choose(&job->tiling, job->device->launch, &job->band, &shape, 1, 1);

    job->grid.staged_bytes = job->entry->local.fixed + (ae_index)job->items[0] * job->entry->local.each;
    if (!is_team && job->tiling.total && job->version->staged_bytes)
        job->grid.staged_bytes = bytes_worth_staging(job);
}
