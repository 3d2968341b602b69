/* Fits a stage's tiles and work-groups to its shape and to the limits of the device. */
#include "runtime/opencl/job.h"

#include <math.h>
#include <stdint.h>

/* In scalar operations: a tile must pay for being handed to a thread, and a wave of them for being enqueued. */
static const double WORK_FOR_A_TILE = 30000, PLENTY_OF_TILES = 1 << 30;

enum { GROUP_ITEMS = 256, GROUP_COLUMNS = 64, MANY_GROUPS = 1024, WAVEFRONT_STEPS = 256, WORKERS_WHEN_VERIFYING = 64 };

/* Work-items can keep a device busy with so many iterations. With fewer, a team pays if each has so much work. */
static const double PLENTY_OF_ITERATIONS = 16384, WORK_FOR_A_TEAM = 512;
enum { TEAM_ITEMS = 128, CHAIN_ITEMS = 32 };

static ae_index extent_of(const AeBand *band, int axis)
{
    return band->axes[axis].end > band->axes[axis].first ? band->axes[axis].end - band->axes[axis].first : 0;
}

static void plan_vector(Job *job, const AeBand *band)
{
    const AeLaunch *launch = job->device->launch;
    double affordable = fmax(band->work, 1) * ae_band_iterations(band) / job->version->lanes / WORK_FOR_A_TILE;
    int workers = launch->verifying ? WORKERS_WHEN_VERIFYING
                  : affordable < 2  ? 1
                                    : ae_max_int(2, (int)job->device->units);
    ae_tiling_choose(&job->tiling, launch, band, &job->version->tile, workers,
                     (ae_index)(launch->verifying ? PLENTY_OF_TILES : fmin(affordable, PLENTY_OF_TILES)));
    job->grid.streaming = ae_results_stream(job->arrays, job->stage->array_count);
}

/* The least power of two that covers `wanted`, or the greatest within `most`. */
static size_t items_for(ae_index wanted, size_t most)
{
    size_t items = 1;
    while ((ae_index)items < wanted && 2 * items <= most)
        items *= 2;
    return items;
}

static ae_index tile_extent(const Job *job, const AeBand *band, int axis)
{
    ae_index requested = ae_tile_request(job->device->launch, &band->axes[axis]);
    return requested ? ae_min(requested, extent_of(band, axis)) : extent_of(band, axis);
}

/* A quarter is left to the compiler, and to the alignment of the parameters. */
static ae_index usable_local_bytes(const Device *device)
{
    return (ae_index)device->local_bytes * 3 / 4;
}

static ae_index local_bytes(const Job *job, const AeClEntry *entry)
{
    return entry->local.fixed + (ae_index)job->items[0] * entry->local.each;
}

/* What the kernel, the local memory and the room for local arrays allow. */
static size_t most_items(const Job *job)
{
    const Device *device = job->device;
    AeClLocalBytes local = job->entry->local;
    size_t most = 1;
    clGetKernelWorkGroupInfo(job->kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    most = ae_min_unsigned(most, (usable_local_bytes(device) - local.fixed) / (job->stage->totals_bytes + local.each));
    if (job->grid.scratch_bytes)
        most = ae_min_unsigned(most, device->max_allocation / 16 / (size_t)job->grid.scratch_bytes);
    return most;
}

static void choose_items(Job *job, const AeBand *band)
{
    const Device *device = job->device;
    const AeClStage *stage = job->stage;
    size_t most = ae_min_unsigned(
        most_items(job), ae_band_iterations(band) < (double)GROUP_ITEMS * MANY_GROUPS ? GROUP_COLUMNS : GROUP_ITEMS);
    bool has_rows = stage->row_axis >= 0 && !band->axes[stage->row_axis].carries;
    bool is_wavefront = stage->row_axis >= 0 && !has_rows;
    int rows = is_wavefront ? job->version->rows : 1;
    size_t columns = has_rows       ? most / 4
                     : is_wavefront ? ae_min_unsigned(most, rows > 1 ? CHAIN_ITEMS : GROUP_COLUMNS)
                                    : most;
    job->items[0] = items_for((tile_extent(job, band, stage->column_axis) + rows - 1) / rows,
                              ae_min_unsigned(columns, device->max_items[0]));
    if (has_rows)
        job->items[1] = items_for(tile_extent(job, band, stage->row_axis) / job->version->rows,
                                  ae_min_unsigned(most / job->items[0], device->max_items[1]));
}

/* A tile whose regions need more than this reads them from global memory. */
static ae_index staged_bytes(const Job *job)
{
    const AeTiling *tiling = &job->tiling;
    ae_index middle[AE_MAX_AXES];
    for (int axis = 0; axis < tiling->band->rank; axis++)
        middle[axis] = (tiling->count[axis] - 1) / 2;
    AeTile tile;
    ae_tiling_tile(tiling, middle, &tile);
    ae_index wanted = job->version->staged_bytes(job->inputs, &tile);
    ae_index room =
        usable_local_bytes(job->device) - (ae_index)(job->items[0] * job->items[1]) * job->stage->totals_bytes;
    return wanted <= room ? wanted : 0;
}

static AeTileShape shape_for_items(const Job *job, const AeBand *band)
{
    const AeClStage *stage = job->stage;
    AeTileShape shape = {{0}, {0}};
    for (int axis = 0; axis < band->rank; axis++)
        shape.largest[axis] = !band->axes[axis].carries;
    ae_index *columns = &shape.largest[stage->column_axis], items = (ae_index)job->items[0];
    if (stage->row_axis < 0) {
        /* Along a vast row a work-item takes several turns, which spreads the cost of starting and of merging. */
        *columns = items * ae_max(1, ae_min(extent_of(band, stage->column_axis) / items / MANY_GROUPS / 4, 16));
    } else if (band->axes[stage->row_axis].carries) {
        *columns = items * job->version->rows;
        shape.largest[stage->row_axis] = ae_max(WAVEFRONT_STEPS, 4 * *columns);
    } else {
        *columns = items;
        shape.largest[stage->row_axis] = (ae_index)job->items[1] * job->version->rows;
    }
    for (int axis = 0; axis < band->rank; axis++)
        shape.multiple[axis] = shape.largest[axis];
    return shape;
}

static void plan_group(Job *job, const AeBand *band)
{
    AeTileShape shape = {{0}, {0}};
    if (job->stage->column_axis >= 0) {
        choose_items(job, band);
        shape = shape_for_items(job, band);
    }
    ae_tiling_choose(&job->tiling, job->device->launch, band, &shape, 1, 1);
    bool stages = job->tiling.total && job->version->staged_bytes;
    job->grid.staged_bytes = stages ? staged_bytes(job) : local_bytes(job, job->entry);
}

static bool suits_a_team(const Job *job, const AeBand *band)
{
    const AeClVersion *version = job->version;
    if (!version->team.name || local_bytes(job, &version->team) >= usable_local_bytes(job->device))
        return false;
    bool has_wide_tiles = false;
    for (int axis = 0; axis < band->rank; axis++)
        has_wide_tiles |= ae_tile_request(job->device->launch, &band->axes[axis]) > 1;
    return version->prefers_team ||
           (!has_wide_tiles && ae_band_iterations(band) < PLENTY_OF_ITERATIONS && band->work >= WORK_FOR_A_TEAM);
}

static void plan_team(Job *job, const AeBand *band)
{
    job->items[0] = items_for(TEAM_ITEMS, ae_min_unsigned(most_items(job), job->device->max_items[0]));
    ae_tiling_choose(&job->tiling, job->device->launch, band, &(AeTileShape){{0}, {1, 1, 1, 1}}, 1, 1);
    job->grid.staged_bytes = local_bytes(job, job->entry);
}

/* Its kernel walks the tiles itself. */
static void plan_single(Job *job, const AeBand *band)
{
    AeTiling *tiling = &job->tiling;
    ae_tiling_choose(tiling, job->device->launch, band, &(AeTileShape){{0}, {0}}, 1, 1);
    int last = band->rank - 1, line = job->version->line;
    if (tiling->total && line && tiling->size[last] > line) {
        tiling->total /= tiling->count[last];
        tiling->size[last] = line;
        tiling->count[last] = (extent_of(band, last) - 1) / line + 1;
        tiling->total *= tiling->count[last];
    }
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
    for (int axis = tiling->band->rank - 1; axis >= 0; axis--) {
        const AeAxis *whole = &tiling->band->axes[axis];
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

bool ae_job_plan(Job *job, const AeBand *band)
{
    static void (*const planners[])(Job *, const AeBand *) = {plan_vector, plan_group, plan_single};
    enum { POINTERS = 6, WORD = 8 };
    Device *device = job->device;
    size_t parameter_bytes =
        (size_t)job->stage->inputs_bytes + sizeof(AeGrid) + (size_t)(POINTERS + 2 * job->stage->view_count + 1) * WORD;
    if (parameter_bytes > device->max_parameter_bytes)
        return !ae_cl_refuse(device, "its variables take %zu bytes, but the device '%s' passes a kernel at most %zu",
                             parameter_bytes, device->name, device->max_parameter_bytes);
    job->shape = can_sum_atomically(job) ? device->shape : AE_CL_SINGLE;
    job->items[0] = job->items[1] = 1;
    bool is_team = job->shape == AE_CL_GROUP && suits_a_team(job, band);
    job->entry = is_team ? &job->version->team : &job->version->usual;
    job->kernel = ae_cl_kernel(device, job->stage->program, job->entry, job->shape);
    (is_team ? plan_team : planners[job->shape])(job, band);
    if (job->tiling.total)
        count_waves(job);
    return true;
}
