/* Shapes the tiles of a recurrence. Wide ones lose less at the ends of their anti-diagonals, tall ones at their edges,
 * and small ones while the pipeline fills. */
#include "ppe.h"

#include <math.h>

enum {
    SPARE_COLUMNS = 2, /* beyond one for each SPE, or any delay would hold up the whole ring */
    MOST_ROUNDS = 64,  /* rows of tiles for each SPE */
    TALLEST = 512,     /* tile that gains anything from its height */
    /* Rough figures, which only steer the choice. */
    LANES = 8,         /* how much faster than scalar code the cells run */
    RAMP_COLUMNS = 64, /* what the ends of the anti-diagonals add to a tile */
    FIXED_WORK = 2000, /* the cycles of any tile, with the latency of its edges */
    EDGE_WORK = 8,     /* and of each of its columns */
};

static double extent_of(const Launch *launch, int axis)
{
    return (double)launch->band->axes[axis].end - (double)launch->band->axes[axis].first;
}

static bool is_recurrence(const Launch *launch)
{
    for (int i = 0; i < launch->stage->region_count; i++)
        if (launch->stage->regions[i].use & (AE_USE_PASSED_DOWN | AE_USE_PASSED_ACROSS))
            return true;
    return false;
}

/* What the user asked for, if anything. */
static ae_index size_for(const Launch *launch, int axis, double pieces)
{
    double extent = extent_of(launch, axis);
    ae_index size = ae_tile_request(launch->launch, &launch->band->axes[axis]);
    if (!size)
        size = round_up((ae_index)ceil(extent / pieces), ae_max(launch->stage->shape.multiple[axis], 1));
    return (ae_index)fmin((double)size, extent);
}

/* Until the last SPE is done. */
static double duration(const Launch *launch, const ae_index *sizes)
{
    double height = (double)sizes[0], width = (double)sizes[1], spes = launch->spes;
    double rows = ceil(extent_of(launch, 0) / height), columns = ceil(extent_of(launch, 1) / width);
    double steps = (ceil(rows / spes) - 1) * fmax(columns, spes + 1) + columns + fmod(rows - 1, spes);
    return steps * (launch->band->work / LANES * height * (width + RAMP_COLUMNS) + FIXED_WORK + EDGE_WORK * width);
}

void ae_shape_pipeline(const Launch *launch, ae_index *sizes)
{
    if (!is_recurrence(launch))
        return;
    /* Not too tall, so that fitting the local store leaves the columns wide. */
    if (launch->spes == 1) {
        sizes[0] = size_for(launch, 0, ceil(extent_of(launch, 0) / TALLEST));
        return;
    }
    double least = duration(launch, sizes);
    for (int columns = launch->spes + SPARE_COLUMNS; columns <= 4 * launch->spes; columns += columns / 2)
        for (int rounds = 1; rounds <= MOST_ROUNDS; rounds += rounds / 16 + 1) {
            ae_index tried[2] = {size_for(launch, 0, rounds * launch->spes), size_for(launch, 1, columns)};
            if (duration(launch, tried) < least) {
                least = duration(launch, tried);
                memcpy(sizes, tried, sizeof tried);
            }
        }
}
