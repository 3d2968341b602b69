/* Queues the launches of a time loop, for as long as their arrays are either the same or apart. */
#include "runtime/cpu/cache.h"
#include "runtime/cpu/job.h"
#include "runtime/cpu/queued.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SETBACKS = 3, CACHES_TO_OUTGROW = 3, INPUT_ALIGNMENT = 16 };

typedef enum { POLICY_UNREAD, POLICY_AUTO, POLICY_ALWAYS, POLICY_NEVER } Policy;

static Policy policy(void)
{
    static _Atomic Policy known;
    if (known == POLICY_UNREAD) {
        int choice = ae_setting_choice("AECUTE_TIME_TILING", (const char *const[]){"auto", "always", "never", NULL});
        known = choice < 0 ? POLICY_AUTO : POLICY_AUTO + choice;
    }
    return known;
}

bool ae_always_tiles_time(void)
{
    return policy() == POLICY_ALWAYS;
}

bool ae_cpu_should_queue(AeCpuQueue *queue, const AeArray *arrays, int count)
{
    if (queue->pending)
        return true;
    if (policy() != POLICY_AUTO || queue->launch->verifying || queue->setbacks >= MOST_SETBACKS)
        return policy() == POLICY_ALWAYS && !queue->launch->verifying;
    double bytes = ae_box_bytes(arrays, count), outgrown = CACHES_TO_OUTGROW * ae_cache_bytes();
    return bytes > outgrown && bytes > outgrown * omp_get_max_threads();
}

/* An empty one from an earlier loop: fresh pages take as long as a sweep that fits the last cache. */
static _Atomic(Queued *) spare;

static void clear(Queued *queued)
{
    queued->array_count = 0;
    memset(queued->uncut, 0, sizeof queued->uncut);
}

void ae_cpu_drain(AeCpuQueue *queue)
{
    Queued *queued = queue->queued;
    if (!queued)
        return;
    if (queue->pending) {
        ae_run_queued(queue->launch, queued, queue->pending);
        queue->setbacks = queue->pending > 2 ? 0 : queue->setbacks + 1;
    }
    while (queue->pending)
        free(queued->entries[--queue->pending].touches);
    clear(queued);
}

void ae_cpu_close_queue(AeCpuQueue *queue)
{
    ae_cpu_drain(queue);
    if (queue->queued)
        free(atomic_exchange(&spare, queue->queued));
}

void ae_cpu_settle(AeCpuQueue *queue, const void *address, ae_index bytes, bool stores)
{
    const Queued *queued = queue->queued;
    ae_index begin = (ae_index)(uintptr_t)address;
    for (int i = 0; i < queued->array_count; i++)
        if ((stores || queued->arrays[i].flags & AE_ARRAY_WRITTEN) && begin < queued->hulls[i].end &&
            queued->hulls[i].begin < begin + bytes)
            ae_cpu_drain(queue);
}

/* Over all its rows, if it has a table. */
static Hull addresses_of(const AeArray *array)
{
    Hull box, all = {INT64_MAX, INT64_MIN};
    HullStatus status = ae_array_hull(array, &box);
    if (status != HULL_FOUND || (array->table && (!array->table->base || ae_array_is_empty(array->table))))
        return status == HULL_TOO_LARGE ? (Hull){INT64_MIN, INT64_MAX} : all;
    const AeDimension *rows = array->table ? &array->dimensions[0] : &(AeDimension){0};
    for (ae_index row = rows->first; row <= rows->last; row++) {
        ae_index base = (ae_index)(uintptr_t)(array->table ? ae_row_base(array, row) : array->base);
        all = (Hull){ae_min(all.begin, base + box.begin), ae_max(all.end, base + box.end)};
    }
    return all;
}

static bool is_same_array(const AeArray *a, const AeArray *b)
{
    bool same = a->base == b->base && a->offset == b->offset && a->bytes == b->bytes && a->rank == b->rank &&
                !a->table == !b->table && (!a->table || is_same_array(a->table, b->table));
    for (int d = 0; same && d < a->rank; d++)
        same = a->dimensions[d].stride == b->dimensions[d].stride;
    return same;
}

/* Returns its place among the queue's, or -1 if there is no room. Sets `*grew` if the queue now covers more. */
static int enrol(Queued *queued, const AeArray *array, bool *grew)
{
    int table = array->table ? enrol(queued, array->table, grew) : 0, place = 0;
    while (place < queued->array_count && !is_same_array(&queued->arrays[place], array))
        place++;
    if (table < 0 || place == MAX_QUEUED_ARRAYS)
        return -1;
    AeArray *known = &queued->arrays[place];
    AeDimension *box = queued->boxes[place];
    if (place == queued->array_count) {
        queued->array_count++;
        *known = *array;
        known->flags &= AE_ARRAY_EXACT;
        known->family = 0; /* It speaks of the names in one stage, not of the memory. */
        known->dimensions = box;
        known->table = array->table ? &queued->arrays[table] : NULL;
        for (int d = 0; d < array->rank; d++)
            box[d] = array->dimensions[d];
        *grew = true;
    }
    *grew |= array->flags & ~known->flags & AE_ARRAY_WRITTEN;
    known->flags |= array->flags & (AE_ARRAY_READ | AE_ARRAY_WRITTEN);
    known->flags &= array->flags | ~AE_ARRAY_EXACT;
    for (int d = 0; d < array->rank; d++) {
        *grew |= array->dimensions[d].first < box[d].first || array->dimensions[d].last > box[d].last;
        box[d].first = ae_min(box[d].first, array->dimensions[d].first);
        box[d].last = ae_max(box[d].last, array->dimensions[d].last);
    }
    return place;
}

/* Renumbers the entry's touches, and drops those of arrays that it does not use after all. */
static bool enrol_arrays(AeCpuQueue *queue, const AeSweep *sweep, Entry *entry)
{
    Queued *queued = queue->queued;
    bool grew = false;
    entry->touch_count = 0;
    for (const AeTouch *touch = sweep->touches; touch < sweep->touches + sweep->touch_count; touch++) {
        const AeArray *array = &sweep->arrays[touch->array];
        if (ae_array_is_empty(array))
            continue;
        AeTouch *own = &entry->touches[entry->touch_count++];
        *own = *touch;
        AeDimension box[AE_LEVELS];
        AeArray touched = ae_in_queued_terms(queued, array, entry, own, box);
        if ((own->array = enrol(queued, &touched, &grew)) < 0)
            return false;
    }
    if (grew && !ae_arrays_disjoint(queue->launch, queued->arrays, queued->array_count))
        return false;
    for (int i = 0; grew && i < queued->array_count; i++)
        queued->hulls[i] = addresses_of(&queued->arrays[i]);
    ae_orient(queued, entry);
    return true;
}

static bool try_to_add(AeCpuQueue *queue, const AeSweep *sweep)
{
    if (queue->pending == MAX_QUEUED)
        return false;
    size_t touch_bytes = (sweep->touch_count * sizeof(AeTouch) / INPUT_ALIGNMENT + 1) * INPUT_ALIGNMENT;
    Entry *entry = &queue->queued->entries[queue->pending];
    *entry = (Entry){.stage = sweep->stage,
                     .code = ae_cpu_code(sweep->stage),
                     .band.rank = sweep->band->rank,
                     .band.work = sweep->band->work,
                     .touches = malloc(touch_bytes + sweep->stage->inputs_bytes)};
    memcpy(entry->band.axes, sweep->band->axes, sweep->band->rank * sizeof(AeAxis));
    memcpy(entry->axes, sweep->axes, sizeof entry->axes);
    if (!entry->touches || !enrol_arrays(queue, sweep, entry) || !ae_slant(queue->queued, queue->pending, entry)) {
        free(entry->touches);
        return false;
    }
    entry->inputs = memcpy((char *)entry->touches + touch_bytes, sweep->inputs, sweep->stage->inputs_bytes);
    queue->pending++;
    return true;
}

void ae_cpu_enqueue(AeCpuQueue *queue, const AeSweep *sweep)
{
    for (int axis = 0; axis < sweep->band->rank; axis++)
        if (sweep->band->axes[axis].end <= sweep->band->axes[axis].first)
            return;
    if (!queue->queued && !(queue->queued = atomic_exchange(&spare, NULL)) && (queue->queued = malloc(sizeof(Queued))))
        clear(queue->queued);
    if (queue->queued && try_to_add(queue, sweep))
        return;
    ae_cpu_drain(queue);
    if (queue->queued && ae_cpu_should_queue(queue, sweep->arrays, sweep->stage->array_count) &&
        try_to_add(queue, sweep))
        return;
    ae_cpu_drain(queue);
    char no_totals[1];
    ae_cpu_run(queue->launch, sweep->stage, sweep->band, sweep->arrays, sweep->inputs, no_totals);
}
