/* Makes, merges and frees mirrors. */
#include "runtime/opencl/memory.h"

#include "runtime/core/record.h"

#include <stdlib.h>
#include <string.h>

/* An address and its offset agree modulo the first, so what is aligned on the host is on the device. Mirrors are whole
 * words, which atomic sums exchange; in place they are whole pages, which drivers ask for. */
enum { ALIGNMENT = 128, WORD = 8, PAGE = 4096 };

ae_index ae_mirror_offset(const Mirror *mirror, ae_index address)
{
    size_t at = ae_runs_find(&mirror->extent, address);
    return mirror->offsets[at] + (address - mirror->extent.items[at].begin);
}

static void free_mirror(Mirror *mirror)
{
    if (mirror->buffer)
        clReleaseMemObject(mirror->buffer);
    Runs *sets[] = {&mirror->extent, &mirror->present, &mirror->stored, &mirror->touched, &mirror->unwanted};
    for (size_t i = 0; i < sizeof sets / sizeof(Runs *); i++)
        ae_runs_clear(sets[i]);
    free(mirror->offsets);
    free(mirror->shadow);
    free(mirror);
}

void ae_mirrors_free(Memory *memory)
{
    ae_cl_wait(memory->device);
    while (memory->mirrors) {
        Mirror *mirror = memory->mirrors;
        memory->mirrors = mirror->next;
        free_mirror(mirror);
    }
}

static bool meets(const Mirror *mirror, const Runs *runs)
{
    FOR_EACH_RUN (run, runs)
        if (ae_runs_meet(&mirror->extent, *run))
            return true;
    return false;
}

static bool holds(const Mirror *mirror, const Runs *runs)
{
    FOR_EACH_RUN (run, runs) {
        size_t at = ae_runs_find(&mirror->extent, run->begin);
        if (at == mirror->extent.count || mirror->extent.items[at].begin > run->begin ||
            mirror->extent.items[at].end < run->end)
            return false;
    }
    return true;
}

static Runs rounded(const Memory *memory, const Runs *wanted)
{
    ae_index unit = memory->in_place ? PAGE : WORD;
    Runs extent = {0};
    FOR_EACH_RUN (run, wanted)
        ae_runs_append(&extent, (Hull){run->begin & -unit, (run->end + unit - 1) & -unit},
                       memory->in_place ? HULL_LIMIT : ALIGNMENT);
    return extent;
}

/* A box that grows from stage to stage would be copied at each, so one that has grown gets room to grow further. */
static void leave_room(const Memory *memory, Runs *extent, Hull before)
{
    Hull *run = extent->items, room = *run;
    ae_index spare = (run->end - run->begin) / 2 & -WORD;
    room.begin -= run->begin < before.begin ? spare : 0;
    room.end += run->end > before.end ? spare : 0;
    for (const Mirror *other = memory->mirrors; other; other = other->next)
        FOR_EACH_RUN (taken, &other->extent) {
            room.begin = taken->end <= run->begin ? ae_max(room.begin, taken->end) : room.begin;
            room.end = taken->begin >= run->end ? ae_min(room.end, taken->begin) : room.end;
        }
    if ((cl_ulong)(room.end - room.begin) < memory->device->max_allocation / 4)
        *run = room;
}

static Runs merged_extent(const Memory *memory, const Runs *wanted)
{
    Runs extent = rounded(memory, wanted);
    const Mirror *grown = NULL;
    for (const Mirror *other = memory->mirrors; other; other = other->next)
        if (meets(other, &extent)) {
            ae_runs_add(&extent, &other->extent);
            grown = other;
        }
    if (grown && extent.count == 1 && !memory->in_place)
        leave_room(memory, &extent, *grown->extent.items);
    return extent;
}

static bool allocate(const Memory *memory, Mirror *mirror, const char *name)
{
    Device *device = memory->device;
    mirror->offsets = ae_allocate(mirror->extent.count, sizeof *mirror->offsets);
    void *host = NULL;
    for (size_t i = 0; i < mirror->extent.count; i++) {
        Hull run = mirror->extent.items[i];
        host = memory->in_place ? AE_ADDRESS(0, run.begin) : NULL; /* then there is one run */
        mirror->offsets[i] = mirror->bytes + ((run.begin - mirror->bytes) & (ALIGNMENT - 1));
        mirror->bytes = mirror->offsets[i] + (run.end - run.begin);
    }
    mirror->buffer = ae_cl_buffer(device, host ? CL_MEM_USE_HOST_PTR : 0, mirror->bytes, host, name);
    if (!mirror->buffer || host)
        return mirror->buffer;
    mirror->shadow = malloc(2 * (size_t)mirror->bytes);
    if (!mirror->shadow)
        ae_cl_refuse(device, "the host has no memory to stage the %lld bytes of '%s'", mirror->bytes, name);
    return mirror->shadow;
}

static void take_over(const Memory *memory, Mirror *mirror, const Mirror *old)
{
    Device *device = memory->device;
    FOR_EACH_RUN (run, &old->extent) {
        device->unfinished++;
        ae_cl_check(device,
                    clEnqueueCopyBuffer(
                        device->queue, old->buffer, mirror->buffer, (size_t)ae_mirror_offset(old, run->begin),
                        (size_t)ae_mirror_offset(mirror, run->begin), (size_t)(run->end - run->begin), 0, NULL, NULL),
                    "copy a buffer");
    }
    FOR_EACH_RUN (run, &old->present)
        memcpy(mirror->shadow + ae_mirror_offset(mirror, run->begin), old->shadow + ae_mirror_offset(old, run->begin),
               (size_t)(run->end - run->begin));
    ae_runs_add(&mirror->present, &old->present);
    ae_runs_add(&mirror->stored, &old->stored);
    ae_runs_add(&mirror->touched, &old->touched);
    ae_runs_add(&mirror->unwanted, &old->unwanted);
}

Mirror *ae_mirror_for(Memory *memory, const Runs *wanted, const char *name)
{
    for (Mirror *mirror = memory->mirrors; mirror; mirror = mirror->next)
        if (holds(mirror, wanted))
            return mirror;
    Mirror *mirror = ae_allocate(1, sizeof *mirror);
    mirror->extent = merged_extent(memory, wanted);
    if (!allocate(memory, mirror, name)) {
        free_mirror(mirror);
        return NULL;
    }
    for (Mirror **link = &memory->mirrors, *old; (old = *link);) {
        if (!meets(old, &mirror->extent)) {
            link = &old->next;
            continue;
        }
        if (memory->in_place)
            ae_cl_wait(memory->device);
        else
            take_over(memory, mirror, old);
        *link = old->next;
        free_mirror(old);
    }
    mirror->next = memory->mirrors;
    return memory->mirrors = mirror;
}
