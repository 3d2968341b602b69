/* Gives the arrays of a stage their places on the device, and says which of their bytes must cross. */
#include "runtime/opencl/memory.h"

#include "runtime/core/record.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Gaps of up to so many bytes cross with what lies around them, rather than cut a transfer in two. */
enum { SLACK = 256 };

typedef struct {
    Memory *memory;
    const AeClStage *stage;
    const AeArray *arrays;
} Placer;

/* The box of a table is exact, so it may have fewer rows than that of its array. */
static ae_index first_row(const AeArray *array)
{
    return ae_max(array->dimensions[0].first, array->table->dimensions[0].first);
}

static ae_index row_count(const AeArray *array)
{
    return array->table ? ae_min(array->dimensions[0].last, array->table->dimensions[0].last) - first_row(array) + 1
                        : 1;
}

/* 0 for a row that is absent. An entry that the program never follows may hold anything. */
static ae_index row_address(const AeArray *array, ae_index row)
{
    if (!array->table)
        return (intptr_t)array->base;
    ae_index address = (intptr_t)ae_row_base(array, first_row(array) + row);
    bool is_odd = address < 0 || address > HULL_LIMIT / 2 || address & (array->bytes - 1);
    return is_odd && !ae_is_readable(address) ? 0 : address;
}

static bool is_used(const AeArray *array, Hull *hull)
{
    return (array->table ? array->table->base : array->base) && ae_array_hull(array, hull) == HULL_FOUND &&
           row_count(array) > 0;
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
    for (ae_index row = 0; row < row_count(array); row++)
        if (row_address(array, row))
            append_pattern(runs, pattern, pattern->rank, row_address(array, row) + offset);
}

/* Relative to the base of the view, or of each of its rows. Returns one of its arrays, or NULL if none is used. */
static const AeArray *view_hull(const Placer *placer, int view, Hull *whole)
{
    const AeArray *found = NULL;
    for (int i = 0; i < placer->stage->array_count; i++) {
        Hull hull;
        if (placer->stage->uses[i].view != view || !is_used(&placer->arrays[i], &hull))
            continue;
        *whole = found ? (Hull){ae_min(whole->begin, hull.begin), ae_max(whole->end, hull.end)} : hull;
        found = &placer->arrays[i];
    }
    return found;
}

static Mirror *mirror_of(const Placer *placer, int view, const AeArray *array, Hull hull)
{
    Runs runs = {0};
    for (int i = 0; i < placer->stage->array_count; i++) {
        Hull own;
        if (placer->stage->uses[i].view == view && is_used(&placer->arrays[i], &own))
            append_box(&runs, &placer->arrays[i], &(Pattern){.length = hull.end - hull.begin}, hull.begin);
    }
    ae_runs_sort(&runs);
    /* Where all rows are absent nothing is accessed, and any buffer will do. */
    if (!runs.count)
        ae_runs_append(&runs, (Hull){(intptr_t)array, (intptr_t)array + 1}, 0);
    Mirror *mirror = ae_mirror_for(placer->memory, &runs, array->name);
    ae_runs_clear(&runs);
    return mirror;
}

static bool open_row_view(const Placer *placer, const Mirror *mirror, const AeArray *table, Hull hull, View *views)
{
    const AeDimension *rows = table->dimensions;
    AeArray whole = {.table = table, .dimensions = rows};
    cl_long *offsets = ae_allocate((size_t)row_count(&whole), sizeof *offsets);
    for (ae_index row = 0; row < row_count(&whole); row++) {
        ae_index begin = row_address(&whole, row) + hull.begin;
        if (ae_runs_meet(&mirror->extent, (Hull){begin, begin + 1}))
            offsets[row] = ae_mirror_offset(mirror, begin) - hull.begin;
    }
    ae_index bytes = row_count(&whole) * (ae_index)sizeof *offsets;
    View *view = &views[placer->stage->uses[table - placer->arrays].row_view];
    *view = (View){ae_cl_buffer(placer->memory->device, CL_MEM_COPY_HOST_PTR, bytes, offsets, table->name),
                   -rows->first * (cl_long)sizeof *offsets, true};
    free(offsets);
    return view->buffer;
}

static bool is_whole(const Placer *placer, int index, int view, const AeArray *like)
{
    const AeArray *array = &placer->arrays[index];
    const AeClUse *use = &placer->stage->uses[index];
    return use->whole && use->view == view && array->rank == like->rank &&
           (!array->rank || memcmp(array->dimensions, like->dimensions, array->rank * sizeof(AeDimension)) == 0);
}

/* Whether the array, with the members beside it, is stored whole and in long runs, so that it need not be sent. */
static bool is_overwritten(const Placer *placer, int index, Pattern *pattern, ae_index *shift)
{
    const AeArray *array = &placer->arrays[index];
    if (!placer->stage->uses[index].whole)
        return false;
    Hull members = {array->offset, array->offset + array->bytes};
    for (int i = 0; i < placer->stage->array_count; i++) {
        const AeArray *other = &placer->arrays[i];
        bool adjacent = other->offset == members.end || other->offset + other->bytes == members.begin;
        if (adjacent && is_whole(placer, i, placer->stage->uses[index].view, array)) {
            members = (Hull){ae_min(members.begin, other->offset), ae_max(members.end, other->offset + other->bytes)};
            i = -1;
        }
    }
    *pattern = pattern_of(array, members.end - members.begin, 0);
    *shift = members.begin - array->offset;
    return !pattern->rank || pattern->strides[0] > SLACK || pattern->length > members.end - members.begin;
}

/* The bytes that stand for an array. If `*overwritten` they are exactly what is stored; else they cover its box. */
static Runs runs_of(const Placer *placer, int index, bool *overwritten)
{
    const AeArray *array = &placer->arrays[index];
    Runs runs = {0};
    Hull hull;
    Pattern pattern;
    ae_index shift = 0;
    *overwritten = false;
    if (placer->stage->uses[index].view < 0 || array->flags & AE_ARRAY_TEMPORARY || !is_used(array, &hull))
        return runs;
    *overwritten = is_overwritten(placer, index, &pattern, &shift);
    if (!*overwritten)
        pattern = pattern_of(array, array->bytes, SLACK);
    append_box(&runs, array, &pattern, hull.begin + (*overwritten ? shift : 0));
    ae_runs_sort(&runs);
    return runs;
}

static Mirror *mirror_at(const Memory *memory, const Runs *runs)
{
    Mirror *mirror = memory->mirrors;
    while (!ae_runs_meet(&mirror->extent, *runs->items))
        mirror = mirror->next;
    return mirror;
}

static bool send_arrays(const Placer *placer)
{
    bool sent = true, overwritten;
    for (int i = 0; sent && i < placer->stage->array_count; i++) {
        Runs runs = runs_of(placer, i, &overwritten);
        if (runs.count && !overwritten)
            sent = ae_mirror_send(placer->memory, mirror_at(placer->memory, &runs), &runs);
        ae_runs_clear(&runs);
    }
    return sent;
}

/* The device's code knows of packed members, but takes bases to be aligned. A processor does not mind. */
static bool is_misaligned(const AeArray *array)
{
    ae_index bits = array->offset, mask = array->bytes / (array->kind == AE_COMPLEX ? 2 : 1) - 1;
    for (int d = ae_first_strided(array); d < array->rank; d++)
        bits |= array->dimensions[d].stride;
    for (ae_index row = 0; !(bits & mask) && row < row_count(array); row++)
        if (row_address(array, row) & mask)
            return true;
    return false;
}

static const char *why_unplaceable(const Placer *placer)
{
    Device *device = placer->memory->device;
    for (int i = 0; i < placer->stage->array_count; i++) {
        const AeArray *array = &placer->arrays[i];
        Hull hull;
        if (placer->stage->uses[i].view < 0 || !(array->table ? array->table->base : array->base))
            continue;
        if (ae_array_hull(array, &hull) == HULL_TOO_LARGE ||
            (array->table && ae_array_hull(array->table, &hull) == HULL_TOO_LARGE))
            return ae_cl_refuse(device, "the extent of '%s' is not known; give it with AE_SHAPE", array->name);
        if (!placer->memory->in_place && is_used(array, &hull) && is_misaligned(array))
            return ae_cl_refuse(device, "'%s' is not aligned for its type, which the device needs", array->name);
    }
    return NULL;
}

bool ae_views_open(Memory *memory, const AeClStage *stage, const AeArray *arrays, View *views)
{
    const Placer placer = {memory, stage, arrays};
    if (why_unplaceable(&placer))
        return false;
    /* Placing one view may merge the mirror of another, so buffers are handed out only in a second round. */
    for (int round = 0; round < 2; round++)
        for (int view = 0; view < stage->view_count; view++) {
            Hull hull = {0, 0};
            const AeArray *array = view_hull(&placer, view, &hull);
            const Mirror *mirror = array ? mirror_of(&placer, view, array, hull) : NULL;
            if (array && !mirror)
                return false;
            if (!array || !round)
                continue;
            views[view].buffer = mirror->buffer;
            if (!array->table)
                views[view].offset = ae_mirror_offset(mirror, (intptr_t)array->base + hull.begin) - hull.begin;
            else if (!open_row_view(&placer, mirror, array->table, hull, views))
                return false;
        }
    return memory->in_place || send_arrays(&placer);
}

void ae_views_note_stores(Memory *memory, const AeClStage *stage, const AeArray *arrays)
{
    const Placer placer = {memory, stage, arrays};
    for (int i = 0; i < stage->array_count && !memory->in_place; i++) {
        bool overwritten;
        Runs runs = stage->uses[i].stored ? runs_of(&placer, i, &overwritten) : (Runs){0};
        if (!runs.count)
            continue;
        Mirror *mirror = mirror_at(memory, &runs);
        ae_runs_add(overwritten ? &mirror->stored : &mirror->touched, &runs);
        if (overwritten)
            ae_runs_add(&mirror->present, &runs);
        if (overwritten && arrays[i].flags & AE_ARRAY_SCRATCH)
            ae_runs_add(&mirror->unwanted, &runs);
        ae_runs_clear(&runs);
    }
}

void ae_views_close(const AeClStage *stage, View *views)
{
    for (int view = 0; view < stage->view_count; view++) {
        if (views[view].owned && views[view].buffer)
            clReleaseMemObject(views[view].buffer);
        views[view] = (View){0};
    }
}
