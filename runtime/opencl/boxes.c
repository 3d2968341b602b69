/* The runs of addresses that the boxes of a stage's arrays stand for. */
#include "runtime/opencl/boxes.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Gaps of up to so many bytes cross with what lies around them, rather than cut a transfer in two. */
enum { SLACK = 256 };

/* The box of a table is exact, so it may have fewer rows than that of its array. */
static ae_index first_row(const AeArray *array)
{
    return ae_max(array->dimensions[0].first, array->table->dimensions[0].first);
}

ae_index ae_row_count(const AeArray *array)
{
    return array->table ? ae_min(array->dimensions[0].last, array->table->dimensions[0].last) - first_row(array) + 1
                        : 1;
}

/* An entry that the program never follows may hold anything. */
ae_index ae_row_address(const AeArray *array, ae_index row)
{
    if (!array->table)
        return (intptr_t)array->base;
    ae_index address = (intptr_t)ae_row_base(array, first_row(array) + row);
    bool is_odd = address < 0 || address > HULL_LIMIT / 2 || address & (array->bytes - 1);
    return is_odd && !ae_is_readable(address) ? 0 : address;
}

bool ae_used_hull(const AeArray *array, Hull *hull)
{
    return (array->table ? array->table->base : array->base) && ae_array_hull(array, hull) == HULL_FOUND &&
           ae_row_count(array) > 0;
}

/* A box as runs of `length` bytes, at sums of positive strides. */
typedef struct {
    int rank;
    ae_index strides[AE_MAX_RANK], counts[AE_MAX_RANK]; /* the least stride first */
    ae_index length;
} Pattern;

static Pattern pattern_of(const AeArray *array, ae_index element_bytes, ae_index slack)
{
    Pattern sorted = {0}, pattern = {.length = element_bytes};
    for (int d = ae_first_strided(array); d < array->rank; d++) {
        const AeDimension *dimension = &array->dimensions[d];
        int at = sorted.rank++;
        for (; at > 0 && sorted.strides[at - 1] > llabs(dimension->stride); at--) {
            sorted.strides[at] = sorted.strides[at - 1];
            sorted.counts[at] = sorted.counts[at - 1];
        }
        sorted.strides[at] = llabs(dimension->stride);
        sorted.counts[at] = dimension->last - dimension->first + 1;
    }
    for (int d = 0; d < sorted.rank; d++) {
        if (sorted.counts[d] == 1 || (!pattern.rank && sorted.strides[d] <= pattern.length + slack)) {
            pattern.length += sorted.strides[d] * (sorted.counts[d] - 1);
        } else {
            pattern.strides[pattern.rank] = sorted.strides[d];
            pattern.counts[pattern.rank++] = sorted.counts[d];
        }
    }
    return pattern;
}

static void append_pattern(Runs *runs, const Pattern *pattern, int rank, ae_index begin)
{
    if (!rank)
        ae_runs_append(runs, (Hull){begin, begin + pattern->length}, 0);
    for (ae_index i = 0; rank && i < pattern->counts[rank - 1]; i++)
        append_pattern(runs, pattern, rank - 1, begin + i * pattern->strides[rank - 1]);
}

static void append_box(Runs *runs, const AeArray *array, const Pattern *pattern, ae_index offset)
{
    for (ae_index row = 0; row < ae_row_count(array); row++)
        if (ae_row_address(array, row))
            append_pattern(runs, pattern, pattern->rank, ae_row_address(array, row) + offset);
}

void ae_append_rows(Runs *runs, const AeArray *array, Hull hull)
{
    append_box(runs, array, &(Pattern){.length = hull.end - hull.begin}, hull.begin);
}

static bool is_whole(const Footprints *all, int index, int view, const AeArray *like)
{
    const AeArray *array = &all->arrays[index];
    const AeClUse *use = &all->stage->uses[index];
    return use->whole && use->view == view && array->rank == like->rank &&
           (!array->rank || memcmp(array->dimensions, like->dimensions, array->rank * sizeof(AeDimension)) == 0);
}

/* Whether the array, with the members beside it, is stored whole and in long runs, so that it need not be sent. */
static bool is_overwritten(const Footprints *all, int index, Pattern *pattern, ae_index *shift)
{
    const AeArray *array = &all->arrays[index];
    if (!all->stage->uses[index].whole)
        return false;
    Hull members = {array->offset, array->offset + array->bytes};
    for (int i = 0; i < all->stage->array_count; i++) {
        const AeArray *other = &all->arrays[i];
        bool adjacent = other->offset == members.end || other->offset + other->bytes == members.begin;
        if (adjacent && is_whole(all, i, all->stage->uses[index].view, array)) {
            members = (Hull){ae_min(members.begin, other->offset), ae_max(members.end, other->offset + other->bytes)};
            i = -1;
        }
    }
    *pattern = pattern_of(array, members.end - members.begin, 0);
    *shift = members.begin - array->offset;
    return !pattern->rank || pattern->strides[0] > SLACK || pattern->length > members.end - members.begin;
}

/* `bounds` may be NULL, for the array's whole box. */
static void append_region(Runs *runs, const AeArray *array, const ae_index *bounds)
{
    AeDimension box[AE_MAX_RANK];
    AeArray part = *array;
    part.dimensions = box;
    for (int d = 0; d < array->rank; d++) {
        box[d] = array->dimensions[d];
        box[d].first = bounds ? ae_max(box[d].first, *bounds++) : box[d].first;
        box[d].last = bounds ? ae_min(box[d].last, *bounds++) : box[d].last;
    }
    Hull hull;
    if (!ae_used_hull(&part, &hull))
        return;
    Pattern pattern = pattern_of(&part, part.bytes, SLACK);
    append_box(runs, &part, &pattern, hull.begin);
}

static const ae_index *bounds_of(const Footprints *all, int index, int region)
{
    ptrdiff_t dimensions = (ptrdiff_t)region * all->arrays[index].rank;
    for (int i = 0; i < index; i++)
        dimensions += (ptrdiff_t)all->stage->uses[i].regions * all->arrays[i].rank;
    return all->regions + 2 * dimensions;
}

Runs ae_used_runs(const Footprints *all, int index, bool stored_only, bool *overwritten)
{
    const AeArray *array = &all->arrays[index];
    const AeClUse *use = &all->stage->uses[index];
    Runs runs = {0};
    Hull hull;
    Pattern pattern;
    ae_index shift = 0;
    *overwritten = false;
    if (use->view < 0 || array->flags & AE_ARRAY_TEMPORARY || (stored_only && !use->stored) ||
        !ae_used_hull(array, &hull))
        return runs;
    *overwritten = is_overwritten(all, index, &pattern, &shift);
    if (*overwritten)
        append_box(&runs, array, &pattern, hull.begin + shift);
    else if (!use->regions)
        append_region(&runs, array, NULL);
    for (int region = 0; region < use->regions; region++)
        if (!stored_only || use->stored_regions >> region & 1)
            append_region(&runs, array, bounds_of(all, index, region));
    ae_runs_sort(&runs);
    return runs;
}
