/* Refreshes the ghosts of a field. All the queues are in use, so the PEs between its ends relay them. */
#include "resident.h"

#include <string.h>

/* One slab's way along a line. */
typedef struct {
    Patch patch;
    int dimension;
    ae_index from, to; /* indices */
    int source, destination;
    AeTransfer *sending;
} Relay;

static AeBlock slab(const AeResident *resident, const Holding *holding, Relay *relay, ae_index index)
{
    relay->patch.pieces[relay->dimension] = (Piece){(int32_t)(index - holding->first[relay->dimension]), 1};
    return ae_patch_block(resident->pe, &relay->patch);
}

static size_t slab_bytes(const Relay *relay)
{
    size_t bytes = (size_t)relay->patch.element_bytes;
    for (int d = 0; d < relay->patch.rank; d++)
        bytes *= d == relay->dimension ? 1 : (size_t)relay->patch.pieces[d].length;
    return bytes;
}

static void copy_runs(AePe *pe, const AeBlock *block, int level, char *from, ptrdiff_t distance)
{
    if (level == 0)
        memcpy(from + distance, from, block->bytes);
    for (size_t i = 0; level && i < block->counts[level - 1]; i++)
        copy_runs(pe, block, level - 1, from + (ptrdiff_t)i * block->strides[level - 1], distance);
    if (level == (block->levels > 0))
        ae_charge_vector(pe, parts((ae_index)block->bytes, AE_WAVELET_BYTES) * (level ? (ae_index)block->counts[0] : 1),
                         block->bytes > AE_WAVELET_BYTES ? AE_WIDTH_WORD : AE_WIDTH_SINGLE);
}

static void copy_slab(const AeResident *resident, const Holding *holding, Relay *relay)
{
    AeBlock block = slab(resident, holding, relay, relay->from);
    copy_runs(resident->pe, &block, block.levels, block.first,
              (relay->to - relay->from) * holding->pitch[relay->dimension] * relay->patch.element_bytes);
}

static void take_part(const AeResident *resident, const Holding *holding, int axis, Relay *relay)
{
    int position = axis == NONE ? 0 : resident->position[axis];
    ae_charge(resident->pe, 6LL * AE_SCALAR);
    if (position < ae_min(relay->source, relay->destination) || position > ae_max(relay->source, relay->destination))
        return;
    if (relay->source == relay->destination) {
        copy_slab(resident, holding, relay);
        return;
    }
    int sockets[SHIFTS], back = relay->destination < relay->source;
    ae_shift_sockets(resident, axis, sockets);
    AeBlock block = position == relay->source ? slab(resident, holding, relay, relay->from)
                    : position == relay->destination
                        ? slab(resident, holding, relay, relay->to)
                        : ae_run(ae_reserve(resident->pe, slab_bytes(relay)), slab_bytes(relay));
    if (position != relay->source)
        ae_receive_block(resident->pe, sockets[RECEIVE_FORWARDS + back], AE_BYTES, block);
    if (position != relay->destination)
        relay->sending = ae_start_send(resident->pe, sockets[SEND_FORWARDS + back], AE_BYTES, block);
}

/* The two slabs travel in opposite directions at once, and each PE takes the one first that reaches it first. */
static void relay_pair(const AeResident *resident, const Holding *holding, int axis, Relay *relays, int count)
{
    int position = axis == NONE ? 0 : resident->position[axis];
    bool swapped =
        count == 2 && __builtin_abs(position - relays[1].source) < __builtin_abs(position - relays[0].source);
    void *mark = ae_reserve(resident->pe, 1);
    for (int i = 0; i < count; i++)
        take_part(resident, holding, axis, &relays[i ^ swapped]);
    for (int i = 0; i < count; i++)
        ae_wait(resident->pe, relays[i].sending);
    ae_release(resident->pe, mark);
}

static Relay relay_to(const AeResident *resident, const Field *field, int axis, Relay relay)
{
    if (axis != NONE) {
        relay.source = owner_of(field, axis, resident->stay->positions[axis], relay.from);
        relay.destination = owner_of(field, axis, resident->stay->positions[axis], relay.to);
    }
    return relay;
}

void ae_refresh_ghosts(const AeResident *resident, const Use *use, int axis, int d, const Patch *patch)
{
    const Holding *holding = &resident->holdings[field_number(resident->stay, use->field)];
    Relay relays[2];
    if (use->far.distance) {
        ae_index ghost = use->used[d].first;
        relays[0] = relay_to(resident, use->field, axis, (Relay){.patch = *patch, d, ghost - use->far.distance, ghost});
        relay_pair(resident, holding, axis, relays, 1);
        return;
    }
    for (ae_index depth = 1; depth <= MOST_GHOSTS; depth++) {
        const ae_index ghosts[] = {-depth, use->period[d] - 1 + depth};
        int count = 0;
        for (int i = 0; i < 2; i++)
            if (use->used[d].first <= ghosts[i] && ghosts[i] <= use->used[d].last)
                relays[count++] = relay_to(resident, use->field, axis,
                                           (Relay){.patch = *patch, d, wrapped(ghosts[i], use->period[d]), ghosts[i]});
        if (count)
            relay_pair(resident, holding, axis, relays, count);
    }
}
