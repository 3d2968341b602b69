/* The size of the second-level cache, and the default tiles of launches that outgrow it. */
#include "runtime/cpu/cache.h"

#include <math.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

enum { USUAL_CACHE_BYTES = 512 << 10 };
/* The cache holds this many of a tile's planes, and each has enough rows to make light of a halo. */
enum { PLANES = 8, FEWEST_ROWS = 8 };
enum { ROWS_CROSSED = 16, STRIP_LENGTH = 1024, CROWDING_PITCH = 1024 };

double ae_cache_bytes(void)
{
    static atomic_long bytes;
    if (!bytes) {
        long reported = sysconf(_SC_LEVEL2_CACHE_SIZE);
        bytes = reported > 0 ? reported : USUAL_CACHE_BYTES;
    }
    return (double)bytes;
}

double ae_box_bytes(const AeArray *arrays, int count)
{
    double total = 0;
    for (const AeArray *array = arrays; array < arrays + count; array++) {
        double bytes = array->bytes;
        for (const AeDimension *range = array->dimensions; range < array->dimensions + array->rank; range++)
            bytes *= range->last < range->first ? 0 : (double)range->last - (double)range->first + 1;
        total += bytes;
    }
    return total;
}

/* Rows that are a large power of two apart share a few sets of the cache. */
static bool rows_crowd(const AeArray *arrays, int count)
{
    for (const AeArray *array = arrays; array < arrays + count; array++)
        if (array->rank > 1 && !array->table && array->dimensions[array->rank - 2].stride % CROWDING_PITCH == 0)
            return true;
    return false;
}

static void cut_into_strips(AeTileShape *shape, const AeCpuCode *code, bool crowded)
{
    int across = code->crosses[1];
    shape->multiple[across] = code->lanes;
    shape->largest[across] = ae_max(code->lanes, crowded && code->lanes == 1 ? ROWS_CROSSED / 2 : ROWS_CROSSED);
    shape->largest[!across] = STRIP_LENGTH;
}

static double extent_of(const AeAxis *axis)
{
    return (double)axis->end - (double)axis->first;
}

/* What one plane shares with the next, as in a stencil or a bank of filters, is then still at hand. */
static void cut_planes(AeTileShape *shape, const AeBand *band, double bytes)
{
    int rows = band->rank - 2;
    double row_bytes = bytes;
    for (int axis = 0; axis < band->rank; axis++) {
        if (band->axes[axis].carries || shape->largest[axis] || extent_of(&band->axes[axis]) < 1)
            return;
        row_bytes /= axis <= rows ? extent_of(&band->axes[axis]) : 1;
    }
    if (row_bytes * extent_of(&band->axes[rows]) > ae_cache_bytes() / 2)
        shape->largest[rows] = (ae_index)fmax(ae_cache_bytes() / PLANES / row_bytes, FEWEST_ROWS);
}

AeTileShape ae_shape_for_cache(const AeCpuCode *code, const AeBand *band, const AeArray *arrays, int count)
{
    AeTileShape shape = code->shape;
    if (band->rank < 3 && !code->crosses[0] && !code->crosses[1])
        return shape;
    double bytes = ae_box_bytes(arrays, count);
    if (bytes <= 1.5 * ae_cache_bytes())
        return shape;
    if (band->rank == 2)
        cut_into_strips(&shape, code, rows_crowd(arrays, count));
    else
        cut_planes(&shape, band, bytes);
    return shape;
}
