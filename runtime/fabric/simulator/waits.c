/* Who waits for whom, along the routes. */
#include "simulator.h"

const Buffer *ae_sim_source_of(const Buffer *buffer)
{
    const Buffer *slower = buffer;
    for (bool both = false; buffer->kind != BUFFER_OUTPUT && buffer->feeder; both = !both) {
        buffer = (const Buffer *)buffer->feeder;
        slower = both ? (const Buffer *)slower->feeder : slower;
        if (buffer == slower)
            break; /* a ring of routers, which nothing can enter */
    }
    return buffer;
}

const Buffer *ae_sim_obstacle_of(const Buffer *buffer)
{
    while (buffer->kind != BUFFER_INPUT) {
        buffer = buffer->output;
        while (buffer->sibling && buffer->count < buffer->capacity)
            buffer = buffer->sibling;
    }
    return buffer;
}

const Buffer *ae_sim_stuck_before(const Buffer *queue, const Buffer *source)
{
    for (const Buffer *buffer = queue; buffer != source;) {
        buffer = (const Buffer *)buffer->feeder;
        if (buffer->count)
            return buffer;
    }
    return NULL;
}

typedef struct {
    bool may_end;     /* without any program doing more than it has begun */
    const Site *site; /* otherwise, whose program could end it; NULL if none could */
} Wait;

/* A buffer that has wavelets, and is not due, waits for room in one that is full. */
static Wait wait_for_room(const Buffer *buffer)
{
    const Buffer *queue = ae_sim_obstacle_of(buffer);
    bool may_end = queue->drainer || queue->count < queue->capacity;
    for (const Buffer *on_the_way = queue; on_the_way != buffer;) {
        on_the_way = (const Buffer *)on_the_way->feeder;
        may_end |= on_the_way->task.due;
    }
    return (Wait){may_end, queue->capacity ? queue->site : NULL};
}

static Wait wait_of(const Core *core)
{
    const AeTransfer *transfer = core->awaited;
    const Buffer *queue = transfer->queue;
    if (transfer->done || transfer->task.due || !queue)
        return (Wait){transfer->done || transfer->task.due, NULL};
    if (transfer->sends)
        return wait_for_room(queue);
    const Buffer *source = ae_sim_source_of(queue), *stuck = ae_sim_stuck_before(queue, source);
    if (stuck)
        return wait_for_room(stuck);
    return source->kind == BUFFER_OUTPUT ? (Wait){source->feeder != NULL, source->site} : (Wait){false, NULL};
}

/* Gives the programs of the chain that have the mark `from` the mark `to`. False if the chain can never move. */
static bool follow(const Site *site, Mark from, Mark to)
{
    while (site && site->core && site->core->mark == from) {
        site->core->mark = to;
        Wait wait = wait_of(site->core);
        if (wait.may_end)
            return true;
        site = wait.site;
    }
    return site && site->core && site->core->mark == MARK_ALIVE;
}

void ae_sim_look_for_deadlock(AeFabric *fabric)
{
    for (const Site *site = fabric->sites; site; site = site->next)
        if (site->core)
            site->core->mark = MARK_NONE;
    for (Site *site = fabric->sites; site; site = site->next) {
        if (!site->core || site->core->serving)
            continue;
        if (!follow(site, MARK_NONE, MARK_FOLLOWED)) {
            ae_sim_explain_deadlock(site);
            return;
        }
        follow(site, MARK_FOLLOWED, MARK_ALIVE);
    }
}
