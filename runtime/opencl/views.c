/* Gives the arrays of a stage their places on the device. */
#include "runtime/opencl/memory.h"

#include "runtime/core/record.h"
#include "runtime/opencl/boxes.h"

#include <stdint.h>
#include <stdlib.h>

typedef struct {
    Memory *memory;
    const AeClStage *stage;
    const AeArray *arrays;
} Placer;

/* Relative to the base of the view, or of each of its rows. Returns one of its arrays, or NULL if none is used. */
static const AeArray *view_hull(const Placer *placer, int view, Hull *whole)
{
    const AeArray *found = NULL;
    for (int i = 0; i < placer->stage->array_count; i++) {
        Hull hull;
        if (placer->stage->uses[i].view != view || !ae_used_hull(&placer->arrays[i], &hull))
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
        if (placer->stage->uses[i].view == view && ae_used_hull(&placer->arrays[i], &own))
            ae_append_rows(&runs, &placer->arrays[i], hull);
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
    cl_long *offsets = ae_allocate((size_t)ae_row_count(&whole), sizeof *offsets);
    for (ae_index row = 0; row < ae_row_count(&whole); row++) {
        ae_index begin = ae_row_address(&whole, row) + hull.begin;
        if (ae_runs_meet(&mirror->extent, (Hull){begin, begin + 1}))
            offsets[row] = ae_mirror_offset(mirror, begin) - hull.begin;
    }
    ae_index bytes = ae_row_count(&whole) * (ae_index)sizeof *offsets;
    View *view = &views[placer->stage->uses[table - placer->arrays].row_view];
    *view = (View){ae_cl_buffer(placer->memory->device, CL_MEM_COPY_HOST_PTR, bytes, offsets, table->name),
                   -rows->first * (cl_long)sizeof *offsets, true};
    free(offsets);
    return view->buffer;
}

static Mirror *mirror_at(const Memory *memory, const Runs *runs)
{
    Mirror *mirror = memory->mirrors;
    while (!ae_runs_meet(&mirror->extent, *runs->items))
        mirror = mirror->next;
    return mirror;
}

static bool send_arrays(Memory *memory, const Footprints *all)
{
    bool sent = true, overwritten;
    for (int i = 0; sent && i < all->stage->array_count; i++) {
        Runs runs = ae_used_runs(all, i, false, &overwritten);
        if (runs.count && !overwritten)
            sent = ae_mirror_send(memory, mirror_at(memory, &runs), &runs);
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
    for (ae_index row = 0; !(bits & mask) && row < ae_row_count(array); row++)
        if (ae_row_address(array, row) & mask)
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
        if (!placer->memory->in_place && ae_used_hull(array, &hull) && is_misaligned(array))
            return ae_cl_refuse(device, "'%s' is not aligned for its type, which the device needs", array->name);
    }
    return NULL;
}

bool ae_views_open(Memory *memory, const AeClStage *stage, const AeArray *arrays, const ae_index *regions, View *views)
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
    return memory->in_place || send_arrays(memory, &(Footprints){stage, arrays, regions});
}

void ae_views_note_stores(Memory *memory, const AeClStage *stage, const AeArray *arrays, const ae_index *regions)
{
    for (int i = 0; i < stage->array_count && !memory->in_place; i++) {
        bool overwritten;
        Runs runs = ae_used_runs(&(Footprints){stage, arrays, regions}, i, true, &overwritten);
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
