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

static void push(Agenda *agenda, Buffer *buffer, Slot wavelet)
{
    wavelet.cycle = agenda->now + buffer->latency;
    *free_slot(buffer) = wavelet;
    if (buffer->count++ == 0 && buffer->drainer)
        agenda_add(agenda, buffer->drainer, wavelet.cycle, TURN_NEW);
}

static void pop(Agenda *agenda, Buffer *buffer)
{
    buffer->refill = agenda->now + 1;
    /* Starting again when it is empty keeps the later slots out of the host's cache. */
    buffer->first = --buffer->count == 0 || buffer->first + 1 == buffer->capacity ? 0 : buffer->first + 1;
    if (buffer->feeder_waits) {
        buffer->feeder_waits = false;
        agenda_add(agenda, buffer->feeder, agenda->now + 1, TURN_NEW);
    }
}

/* Arranges that the drainer runs when the first wavelet is there, and not before `cycle`. */
static void await_first(Agenda *agenda, Buffer *buffer, uint64_t cycle)
{
    uint64_t arrival = buffer->slots[buffer->first].cycle;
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
    for (int i = 0; i < buffer->output_count; i++) {
        Buffer *to = buffer->outputs[i];
        if (!has_room(agenda, to))
            return;
        if (to->link->free > agenda->now) {
            agenda_add(agenda, &buffer->task, to->link->free, TURN_LOST);
            return;
        }
    }
    Slot wavelet = buffer->slots[buffer->first];
    for (int i = 0; i < buffer->output_count; i++) {
        Buffer *to = buffer->outputs[i];
        to->link->free = agenda->now + (to->slow ? cross_host_channel(to, wavelet) : 1);
        to->link->wavelets++;
        push(agenda, to, wavelet);
    }
    pop(agenda, buffer);
    await_first(agenda, buffer, agenda->now + 1);
}

static void finish(Agenda *agenda, AeTransfer *transfer)
{
    if (finish_transfer(transfer, agenda->now + 1))
        ae_sim_resume(transfer->core->site);
}

static void send_wavelet(Agenda *agenda, AeTransfer *transfer)
{
    if (!has_room(agenda, transfer->queue))
        return;
    push(agenda, transfer->queue, pack_wavelet(transfer));
    if (transfer->left)
        agenda_add(agenda, &transfer->task, agenda->now + 1, TURN_NEW);
    else
        finish(agenda, transfer);
}

static void receive_wavelet(Agenda *agenda, AeTransfer *transfer)
{
    Buffer *queue = transfer->queue;
    Slot *wavelet = &queue->slots[queue->first];
    if (!queue->count || wavelet->cycle > agenda->now) {
        await_first(agenda, queue, agenda->now);
        return;
    }
    if (unpack_wavelet(transfer, wavelet))
        pop(agenda, queue);
    if (transfer->left)
        await_first(agenda, queue, agenda->now + 1);
    else
        finish(agenda, transfer);
}

static inline __attribute__((always_inline)) void prefetch(const void *object)
{
    enum { CACHE_LINE = 64, LINES = 3 };
    for (ptrdiff_t line = 0; line < LINES; line++)
        __builtin_prefetch((const char *)object + line * CACHE_LINE);
}

/* A large fabric is far larger than the host's cache. This fetches a task, and once that is there, what it leads to. */
static inline __attribute__((always_inline)) void look_ahead(const TaskList *list, size_t at)
{
    enum { NEAR = 6, FAR = 12 };
    if (at + FAR >= list->count)
        return;
    prefetch(list->tasks[at + FAR]);
    const Task *task = list->tasks[at + NEAR];
    prefetch(task->is_transfer ? ((const AeTransfer *)task)->queue : ((const Buffer *)task)->outputs[0]);
    if (task->is_transfer)
        __builtin_prefetch(((const AeTransfer *)task)->run + ((const AeTransfer *)task)->moved);
    const Task *next = list->tasks[at + NEAR / 2];
    if (!next->is_transfer) {
        const Buffer *to = ((const Buffer *)next)->outputs[0];
        __builtin_prefetch(to->link);
        __builtin_prefetch(to->drainer);
    }
}

/* The list may grow meanwhile. */
static void perform(AeFabric *fabric, const TaskList *list)
{
    Agenda *agenda = &fabric->agenda;
    for (size_t i = 0; i < list->count && !fabric->fault; i++) {
        look_ahead(list, i);
        Task *task = list->tasks[i];
        task->due = false;
        if (!task->is_transfer)
            forward(agenda, (Buffer *)task);
        else if (((AeTransfer *)task)->sends)
            send_wavelet(agenda, (AeTransfer *)task);
        else
            receive_wavelet(agenda, (AeTransfer *)task);
    }
}

size_t ae_sim_perform_cycle(AeFabric *fabric)
{
    size_t performed = 0;
    for (Turn turn = 0; turn < TURNS; turn++) {
        const TaskList *list = &fabric->agenda.near[fabric->agenda.now % NEAR_CYCLES][turn];
        perform(fabric, list);
        performed += list->count;
    }
    return performed;
}
