/* Holds launches back until the PPE needs their results, runs them with one order, and reports what the model counted.
 */
#include "ppe.h"

#include "runtime/core/footprint.h"

#include <stdlib.h>

enum { MOST_SPANS = 32 };

/* Addresses that queued launches may use. */
typedef struct {
    ae_address begin, end;
    bool is_written;
} Span;

static _Thread_local struct {
    AeLaunch *launch;
    Pool pool;
    int count;
    void *payloads[QUEUED_JOBS];
    Span spans[MOST_SPANS];
    int span_count;
} queue;

Job *ae_queue_place(AeLaunch *launch, void *program, CellSettings *settings)
{
    if (queue.count == QUEUED_JOBS)
        ae_cell_settle();
    if (!queue.count)
        queue.pool = ae_pool_acquire(program);
    queue.launch = launch;
    *settings = queue.pool.settings;
    return &queue.pool.jobs[queue.count];
}

static bool meets(const Span *span, ae_address begin, ae_address end)
{
    return span->begin < end && begin < span->end;
}

/* It joins one of its kind that it meets; with no room left, the last. */
static void add_span(Span added)
{
    Span *span = queue.spans, *end = queue.spans + queue.span_count;
    while (span < end && !(span->is_written == added.is_written && meets(span, added.begin, added.end)))
        span++;
    if (span == end && queue.span_count < MOST_SPANS) {
        queue.spans[queue.span_count++] = added;
        return;
    }
    span -= span == end;
    *span = (Span){ae_min_unsigned(span->begin, added.begin), ae_max_unsigned(span->end, added.end),
                   span->is_written || added.is_written};
}

void ae_queue_add(const Launch *launch, void *payload)
{
    const Span everything = {0, UINT64_MAX, true};
    if (!launch->stage->region_count)
        add_span(everything);
    for (int i = 0; i < launch->stage->region_count; i++) {
        const AeArray *array = &launch->arrays[launch->stage->regions[i].array];
        ae_address base = AE_EFFECTIVE(array->base);
        Hull hull;
        HullStatus status = array->table ? HULL_TOO_LARGE : ae_array_hull(array, &hull);
        /* A box that is only a bound may reach below address 0. */
        if (status == HULL_FOUND && base + (ae_address)hull.begin < base + (ae_address)hull.end)
            add_span(
                (Span){base + (ae_address)hull.begin, base + (ae_address)hull.end, array->flags & AE_ARRAY_WRITTEN});
        else if (status != HULL_EMPTY)
            add_span(everything);
    }
    queue.payloads[queue.count++] = payload;
}

#ifdef AECUTE_CELL_SDK
static void run(void)
{
    ae_pool_run(queue.count);
}
#else
static void run(void)
{
    AeCellCounts before = ae_cell_counts();
    ae_pool_run(queue.count);
    AeCellCounts after = ae_cell_counts();
#define REPORT(field) ae_report_add(queue.launch, #field, after.field - before.field)
    REPORT(cycles);
    REPORT(bytes_in);
    REPORT(bytes_out);
    REPORT(bytes_passed);
    REPORT(work_cycles);
    REPORT(stall_cycles);
    REPORT(transfers);
    REPORT(list_elements);
}
#endif

void ae_cell_settle(void)
{
    if (!queue.count)
        return;
    run();
    ae_report_add(queue.launch, "orders", 1);
    ae_pool_release();
    queue.span_count = 0;
    while (queue.count)
        free(queue.payloads[--queue.count]);
}

void ae_cell_touch(const void *address, ae_index bytes, bool writes)
{
    for (int i = 0; i < queue.span_count; i++)
        if ((writes || queue.spans[i].is_written) &&
            meets(&queue.spans[i], AE_EFFECTIVE(address), AE_EFFECTIVE(address) + (ae_address)bytes))
            ae_cell_settle();
}
