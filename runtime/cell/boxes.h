/* The geometry of a tile's regions. The PPE sizes tiles by it, and the SPEs move data by it. */
#pragma once

#include "job.h"

#include <string.h>

static inline ae_index length_of(AeBounds bounds)
{
    return bounds.last - bounds.first + 1;
}

static inline AeBounds overlap_of(AeBounds a, AeBounds b)
{
    return (AeBounds){ae_max(a.first, b.first), ae_min(a.last, b.last)};
}

static inline void clip_box(const JobRegion *region, AeBounds *box)
{
    for (int d = 0; d < region->rank; d++)
        box[d] = overlap_of(box[d], (AeBounds){region->dimensions[d].first, region->dimensions[d].last});
}

/* Never overflows, and is exact for all that a local store could hold. */
static inline double volume_of(const JobRegion *region, const AeBounds *box)
{
    double volume = 1;
    for (int d = 0; d < region->rank; d++)
        volume *= box[d].last < box[d].first ? 0 : (double)((uint64_t)box[d].last - (uint64_t)box[d].first) + 1;
    return volume;
}

static inline void copy_box(const JobRegion *region, AeBounds *to, const AeBounds *from)
{
    memcpy(to, from, (size_t)region->rank * sizeof *to);
}

/* Gives the part of `box` that must be fetched when the view holds `held`; neither is empty. Returns the dimension
 * along which the box has moved, the rank if it is the same, or -1 if nothing can be kept. */
static inline int fresh_part(const JobRegion *region, const AeBounds *held, const AeBounds *box, AeBounds *fresh)
{
    int moved = region->rank;
    copy_box(region, fresh, box);
    for (int d = 0; d < region->rank; d++) {
        if (held[d].first == box[d].first && held[d].last == box[d].last)
            continue;
        if (moved < region->rank || box[d].first > held[d].last || box[d].last < held[d].first ||
            (box[d].first < held[d].first && box[d].last > held[d].last))
            return -1;
        moved = d;
    }
    if (moved < region->rank && box[moved].first < held[moved].first)
        fresh[moved].last = held[moved].first - 1;
    else if (moved < region->rank)
        fresh[moved].first = held[moved].last + 1;
    return moved;
}

/* Whether a box that is not empty, and lies within the array's, lies within the bytes that certainly exist. */
static inline bool box_exists(const JobRegion *region, const AeBounds *box)
{
    ae_index first = region->offset, end = region->offset + region->bytes;
    for (int d = 0; d < region->rank; d++) {
        ae_index stride = region->dimensions[d].stride;
        first += ae_min(box[d].first * stride, box[d].last * stride);
        end += ae_max(box[d].first * stride, box[d].last * stride);
    }
    return !region->table && first >= region->existing_first && end <= region->existing_end;
}

/* From the first byte of an element of the first member to the last byte of the last. */
static inline int width_of(const JobRegion *leader, int members)
{
    return (int)(leader[members - 1].offset + leader[members - 1].bytes - leader->offset);
}

/* Elements of a box that are adjacent in the view and evenly spaced in memory. */
typedef struct {
    ae_index length, stride;
    int dimension; /* the first that it runs along */
} RowShape;

/* Of the rows of `part`, which lies within `box` and is not empty. */
static inline RowShape row_shape(const JobRegion *region, const AeBounds *box, const AeBounds *part)
{
    RowShape row = {1, 0, region->rank};
    for (int d = region->rank - 1; d >= (region->table != 0); d--) {
        ae_index stride = region->dimensions[d].stride, length = length_of(part[d]);
        if (row.length > 1 && length > 1 && stride != row.length * row.stride)
            break;
        row = (RowShape){row.length * length, row.length > 1 ? row.stride : stride, d};
        if (length != length_of(box[d]))
            break;
    }
    return row;
}

/* Whether one transfer may take many elements of a row. A get takes the gaps too, if they are short. */
static inline bool is_run(ae_index stride, int width, bool is_get)
{
    return stride == width || (is_get && stride > width && stride <= AE_CELL_LINE);
}
