/* Moves wavelets, cycle by cycle. A wavelet on its way holds a slot in the buffer that it goes to, and a slot that is
 * emptied can be filled from the next cycle, so the order of the moves within a cycle decides only who gets a link. */
#include "transfer.h"

static Slot *free_slot(Buffer *buffer)
{
    unsigned at = buffer->first + buffer->count;
    return &buffer->slots[at < buffer->capacity ? at : at - buffer->capacity];
}

/* If there is no room, arranges that the feeder tries again when there is. */
static bool has_room(Agenda *agenda, Buffer *buffer)
{
    if (buffer->count == buffer->capacity) {
        buffer->feeder_waits = true;
        return false;
    }
    if (buffer->count + 1 < buffer->capacity || buffer->refill <= agenda->now)
        return true;
    agenda_add(agenda, buffer->feeder, agenda->now + 1, TURN_NEW);
    return false;
}

static inline void push(Agenda *agenda, Buffer *buffer, Slot wavelet)
{
    uint64_t arrival = agenda->now + buffer->latency;
    buffer->is_crowded = buffer->arrival + 1 == arrival;
    buffer->arrival = arrival;
    *free_slot(buffer) = wavelet;
    if (buffer->count++ == 0 && buffer->drainer)
        agenda_add(agenda, buffer->drainer, arrival, TURN_NEW);
}

static inline void pop(Agenda *agenda, Buffer *buffer)
{
    buffer->refill = agenda->now + 1;
    /* Starting again when it is empty keeps the later slots out of the host's cache. */
    buffer->first = --buffer->count == 0 || buffer->first + 1 == buffer->capacity ? 0 : buffer->first + 1;
    if (buffer->feeder_waits) {
        buffer->feeder_waits = false;
        agenda_add(agenda, buffer->feeder, agenda->now + 1, TURN_NEW);
    }
}

/* Of the first wavelet, or 0 if that is past: a buffer takes one in each cycle, and none is on its way for more than
 * two. */
static uint64_t first_arrival(const Buffer *buffer)
{
    _Static_assert(AE_HOP_CYCLES <= 2 && AE_RAMP_CYCLES <= 2, "more wavelets may be on their way");
    return buffer->count == 1 ? buffer->arrival : buffer->count == 2 && buffer->is_crowded ? buffer->arrival - 1 : 0;
}

/* Arranges that the drainer runs when the first wavelet is there, and not before `cycle`. */
static void await_first(Agenda *agenda, Buffer *buffer, uint64_t cycle)
{
    uint64_t arrival = first_arrival(buffer);
    if (buffer->count)
        agenda_add(agenda, buffer->drainer, arrival > cycle ? arrival : cycle, TURN_NEW);
}

/* A host channel's rate is a fraction, so its wavelets take unequal whole numbers of cycles. */
static uint64_t cross_host_channel(Buffer *to, Slot wavelet)
{
    AeFabricTotals *totals = &to->site->fabric->totals;
    *(to->site->is_host ? &totals->bytes_out : &totals->bytes_in) += wavelet.bytes;
    uint64_t earlier = to->link->wavelets;
    return 100 * (earlier + 1) / AE_HOST_WAVELETS_PER_100_CYCLES - 100 * earlier / AE_HOST_WAVELETS_PER_100_CYCLES;
}

/* The first wavelet leaves when every output can take it. */
static void forward(Agenda *agenda, Buffer *buffer)
{
    for (Buffer *to = buffer->output; to; to = to->sibling) {
        if (!has_room(agenda, to))
            return;
        if (to->link->free > agenda->now) {
            agenda_add(agenda, &buffer->task, to->link->free, TURN_LOST);
            return;
        }
    }
    Slot wavelet = buffer->slots[buffer->first];
    for (Buffer *to = buffer->output; to; to = to->sibling) {
        to->link->free = agenda->now + (to->slow ? cross_host_channel(to, wavelet) : 1);
        to->link->wavelets++;
        push(agenda, to, wavelet);
    }
    pop(agenda, buffer);
    await_first(agenda, buffer, agenda->now + 1);
}

static void send_wavelet(AeFabric *fabric, AeTransfer *transfer)
{
    Agenda *agenda = &fabric->agenda;
    if (!has_room(agenda, transfer->queue))
        return;
    push(agenda, transfer->queue, pack_wavelet(transfer));
    if (transfer->left)
        agenda_add(agenda, &transfer->task, agenda->now + 1, TURN_NEW);
    else
        finish_transfer(fabric, transfer, agenda->now + 1);
}

static void receive_wavelet(AeFabric *fabric, AeTransfer *transfer)
{
    Agenda *agenda = &fabric->agenda;
    Buffer *queue = transfer->queue;
    Slot *wavelet = &queue->slots[queue->first];
    if (!queue->count || first_arrival(queue) > agenda->now) {
        await_first(agenda, queue, agenda->now);
        return;
    }
    if (unpack_wavelet(transfer, wavelet))
        pop(agenda, queue);
    if (transfer->left)
        await_first(agenda, queue, agenda->now + 1);
    else
        finish_transfer(fabric, transfer, agenda->now + 1);
}

/* A large fabric is far larger than the host's cache. This fetches a task, and once that is there, what it leads to. */
static inline __attribute__((always_inline)) void look_ahead(const TaskPage *page, size_t at)
{
    enum { NEAR = 4, MIDDLE = 9, FAR = 16, LINES = 2 };
    if (at + FAR >= page->count)
        return;
    prefetch_lines(page->tasks[at + FAR], LINES);
    const Task *task = page->tasks[at + MIDDLE];
    prefetch_lines(task->is_transfer ? ((const AeTransfer *)task)->queue : ((const Buffer *)task)->output, LINES);
    if (task->is_transfer)
        __builtin_prefetch(((const AeTransfer *)task)->run + ((const AeTransfer *)task)->moved);
    const Task *next = page->tasks[at + NEAR];
    if (!next->is_transfer) {
        const Buffer *to = ((const Buffer *)next)->output;
        __builtin_prefetch(to->link);
        __builtin_prefetch(to->drainer);
    }
}

static void perform(AeFabric *fabric, Task *task)
{
    task->due = false;
    if (!task->is_transfer)
        forward(&fabric->agenda, (Buffer *)task);
    else if (((AeTransfer *)task)->sends)
        send_wavelet(fabric, (AeTransfer *)task);
    else
        receive_wavelet(fabric, (AeTransfer *)task);
}

/* The lists may grow meanwhile. */
size_t ae_sim_perform_cycle(AeFabric *fabric)
{
    size_t performed = 0;
    for (Turn turn = 0; turn < TURNS; turn++)
        for (const TaskPage *page = fabric->agenda.near[fabric->agenda.now % NEAR_CYCLES][turn].first; page;
             page = page->next)
            for (size_t i = 0; i < page->count && !fabric->fault; i++, performed++) {
                look_ahead(page, i);
                perform(fabric, page->tasks[i]);
            }
    return performed;
}
