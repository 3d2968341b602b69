/* Finds the routes that are pipes, and runs their transfers as far ahead as their two ends allow. */
#include "pipe.h"

#include "transfer.h"

/* A buffer no deeper than its latency cannot pass a wavelet in every cycle, which the formula assumes. */
static void lay_pipe(AeFabric *fabric, Buffer *first)
{
    Pipe pipe = {.capacity = first->capacity, .return_cycles = 1, .fabric = fabric, .next = fabric->pipes};
    Buffer *last = first;
    while (last->kind != BUFFER_INPUT) {
        Buffer *next = last->output;
        if (next->sibling || next->slow || next->link->colors != 1 || next->capacity <= next->latency)
            return;
        pipe.capacity += next->capacity;
        pipe.latency += next->latency;
        pipe.return_cycles++;
        last = next;
    }
    if (last->site == first->site)
        return; /* its program might never give way to the others */
    pipe.ends[SENDING].queue = first;
    pipe.ends[RECEIVING].queue = last;
    fabric->pipes = first->pipe = last->pipe =
        ae_pool_allocate(&fabric->run_pool, sizeof pipe + (size_t)pipe.capacity * sizeof *pipe.slots);
    *fabric->pipes = pipe;
}

void ae_pipes_lay(AeFabric *fabric)
{
    fabric->pipes = NULL;
    for (Buffer *buffer = fabric->buffers; buffer && !fabric->fault; buffer = buffer->next)
        if (buffer->kind == BUFFER_OUTPUT)
            lay_pipe(fabric, buffer);
}

static void finish_if_done(const Pipe *pipe, AeTransfer *transfer)
{
    if (!transfer->left)
        finish_transfer(pipe->fabric, transfer, pipe->ends[transfer->sends].free);
}

static bool send_some(Pipe *pipe, AeTransfer *transfer)
{
    if (!transfer || pipe->count == pipe->capacity)
        return false;
    while (transfer->left && pipe->count < pipe->capacity)
        pipe_push(pipe, pack_wavelet(transfer), 0);
    finish_if_done(pipe, transfer);
    return true;
}

static bool receive_some(Pipe *pipe, AeTransfer *transfer)
{
    if (!transfer || !pipe->count)
        return false;
    while (transfer->left && pipe->count && !pipe->fabric->fault) {
        uint64_t cycle = pipe_next_cycle(pipe, RECEIVING, 0);
        pipe->ends[RECEIVING].free = cycle + 1;
        if (unpack_wavelet(transfer, pipe_first(pipe)))
            pipe_pop(pipe, cycle);
    }
    finish_if_done(pipe, transfer);
    return true;
}

bool ae_pipe_start(Pipe *pipe, const AeTransfer *transfer)
{
    const AeFabric *fabric = pipe->fabric;
    const Buffer *output = pipe->ends[SENDING].queue, *input = pipe->ends[RECEIVING].queue;
    pipe->ends[transfer->sends].free = transfer->core->pe.cycle;
    for (bool moved = true; moved && !fabric->fault;) {
        moved = send_some(pipe, (AeTransfer *)output->feeder);
        moved |= receive_some(pipe, (AeTransfer *)input->drainer);
    }
    pipe->has_transfer = output->feeder || input->drainer;
    return !fabric->fault;
}

void ae_pipes_show(AeFabric *fabric)
{
    for (const Pipe *pipe = fabric->pipes; pipe; pipe = pipe->next) {
        int left = pipe->count;
        for (Buffer *buffer = pipe->ends[RECEIVING].queue;; buffer = (Buffer *)buffer->feeder) {
            buffer->count = (uint16_t)(left < buffer->capacity ? left : buffer->capacity);
            left -= buffer->count;
            if (buffer->kind == BUFFER_OUTPUT)
                break;
            buffer->link->wavelets = pipe->received + (uint64_t)(pipe->count - left);
        }
    }
}
