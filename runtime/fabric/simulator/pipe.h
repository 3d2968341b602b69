/* A route with one receiver, whose links no other color uses, is a *pipe*. Nothing but its two ends decides when its
 * wavelets move, so their cycles follow from a formula and need no agenda: it is one queue, as deep as all its buffers.
 */
#pragma once

#include "simulator.h"

enum { RECEIVING, SENDING };

struct Pipe {
    struct {
        uint64_t free; /* the cycle from which it can move another wavelet */
        Buffer *queue;
        int slot; /* its next */
    } ends[2];
    int count, capacity;
    int latency;       /* from a send until the wavelet can be received */
    int return_cycles; /* from a receive until a full pipe has room for a send */
    bool has_transfer; /* at either end */
    uint64_t received;
    Pipe *next;
    AeFabric *fabric;
    struct {
        uint64_t cycle; /* from which it can be emptied, or if it is empty, filled */
        Slot wavelet;
    } slots[];
};

/* Finds the pipes among the routes. */
void ae_pipes_lay(AeFabric *fabric);
/* Moves what can move, now that one end has a new transfer. False after a fault. */
bool ae_pipe_start(Pipe *pipe, const AeTransfer *transfer);
/* Gives the buffers and links of each pipe the counts that they would have by now. */
void ae_pipes_show(AeFabric *fabric);

static inline Slot *pipe_first(Pipe *pipe)
{
    return &pipe->slots[pipe->ends[RECEIVING].slot].wavelet;
}

/* The cycle, from `earliest` on, in which an end can use its next slot. */
static inline uint64_t pipe_next_cycle(const Pipe *pipe, int end, uint64_t earliest)
{
    uint64_t ready = pipe->slots[pipe->ends[end].slot].cycle, free = pipe->ends[end].free;
    earliest = ready > earliest ? ready : earliest;
    return free > earliest ? free : earliest;
}

static inline void pipe_step(Pipe *pipe, int end, uint64_t cycle)
{
    pipe->ends[end].free = cycle + 1;
    pipe->ends[end].slot = pipe->ends[end].slot + 1 == pipe->capacity ? 0 : pipe->ends[end].slot + 1;
}

/* There must be room. Returns the cycle in which the wavelet is sent. */
static inline uint64_t pipe_push(Pipe *pipe, Slot wavelet, uint64_t earliest)
{
    uint64_t cycle = pipe_next_cycle(pipe, SENDING, earliest);
    pipe->slots[pipe->ends[SENDING].slot].cycle = cycle + (uint64_t)pipe->latency;
    pipe->slots[pipe->ends[SENDING].slot].wavelet = wavelet;
    pipe_step(pipe, SENDING, cycle);
    pipe->count++;
    return cycle;
}

static inline void pipe_pop(Pipe *pipe, uint64_t cycle)
{
    pipe->slots[pipe->ends[RECEIVING].slot].cycle = cycle + (uint64_t)pipe->return_cycles;
    pipe_step(pipe, RECEIVING, cycle);
    pipe->count--;
    pipe->received++;
}
