/* Moves a transfer's bytes into and out of wavelets. */
#pragma once

#include "simulator.h"

#include <string.h>

static inline void next_run(AeTransfer *transfer)
{
    const AeBlock *block = &transfer->block;
    transfer->moved = 0;
    for (int level = 0; transfer->left; level++) {
        if (++transfer->position[level] < block->counts[level]) {
            transfer->run += block->strides[level];
            return;
        }
        transfer->run -= (ptrdiff_t)(block->counts[level] - 1) * block->strides[level];
        transfer->position[level] = 0;
    }
}

/* Copies up to `wanted` bytes between a wavelet and the transfer's block, and returns how many. */
static inline size_t copy_bytes(AeTransfer *transfer, char *wavelet, size_t wanted)
{
    size_t copied = 0;
    while (copied < wanted && transfer->left) {
        char *memory = transfer->run + transfer->moved;
        char *to = transfer->sends ? wavelet + copied : memory, *from = transfer->sends ? memory : wavelet + copied;
        bool whole = wanted - copied == AE_WAVELET_BYTES && transfer->block.bytes - transfer->moved >= AE_WAVELET_BYTES;
        size_t bytes = whole ? AE_WAVELET_BYTES : 1;
        if (whole)
            memcpy(to, from, AE_WAVELET_BYTES);
        else
            *to = *from;
        copied += bytes;
        transfer->left -= bytes;
        transfer->moved += bytes;
        if (transfer->moved == transfer->block.bytes)
            next_run(transfer);
    }
    return copied;
}

static inline Slot pack_wavelet(AeTransfer *transfer)
{
    Slot wavelet = {.type = (uint8_t)transfer->type};
    wavelet.bytes = (uint8_t)copy_bytes(transfer, (char *)&wavelet.bits, AE_WAVELET_BYTES);
    return wavelet;
}

/* Takes what the transfer wants of the first wavelet of its queue. Returns whether that is used up: if it has another
 * type, it is not, and there is a fault. */
static inline bool unpack_wavelet(AeTransfer *transfer, Slot *wavelet)
{
    Buffer *queue = transfer->queue;
    size_t available = (size_t)(wavelet->bytes - queue->taken);
    if (transfer->any_type) {
        transfer->type = wavelet->type;
        transfer->left = transfer->block.bytes = available;
    } else if (transfer->type != wavelet->type) {
        ae_sim_reject_type(transfer, wavelet->type);
        return false;
    }
    queue->taken += (uint8_t)copy_bytes(transfer, (char *)&wavelet->bits + queue->taken, available);
    if (queue->taken < wavelet->bytes)
        return false;
    queue->taken = 0;
    return true;
}

/* Its last wavelet has moved in the cycle before `end`. */
static inline void finish_transfer(AeFabric *fabric, AeTransfer *transfer, uint64_t end)
{
    *(transfer->sends ? &transfer->queue->feeder : &transfer->queue->drainer) = NULL;
    transfer->done = true;
    transfer->end = end;
    if (!transfer->is_awaited)
        return;
    transfer->core->next_ready = NULL;
    *fabric->last_ready = transfer->core;
    fabric->last_ready = &transfer->core->next_ready;
}
