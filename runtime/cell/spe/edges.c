/* Hands a recurrence's edges from tile to tile. What passes across stays in its view. What passes down is put straight
 * into a slot in the next SPE's local store, which signals when it has emptied that. Only the last SPE of the ring uses
 * main memory, since the first is a whole row of tiles behind it. */
#include "spe.h"

enum { ALL_SLOTS = ((1 << EDGE_SLOTS) - 1) << FIRST_SLOT_BIT };

static bool passes_down(const JobRegion *region)
{
    return region->use & AE_USE_PASSED_DOWN && region->capacity;
}

static int slot_share(const JobRegion *region)
{
    return passes_down(region) ? (int)round_up((ae_index)region->capacity * region->bytes, QUADWORD) : 0;
}

void ae_edges_start(AeSpe *spe)
{
    Edges *edges = &spe->edges;
    *edges = (Edges){0};
    spe->signalled = ALL_SLOTS;
    for (int i = 0; spe->job->schedule.pipeline && i < spe->job->region_count; i++)
        edges->slot_bytes += slot_share(&spe->regions[i]);
    edges->slots = ae_local_reserve(spe, (ae_index)edges->slot_bytes * EDGE_SLOTS);
    edges->emptied = ae_local_reserve(spe, EDGE_SLOTS * sizeof *edges->emptied);
    for (int slot = 0; slot < EDGE_SLOTS; slot++)
        edges->emptied[slot].value = 1U << (FIRST_SLOT_BIT + slot);
}

/* Whether a tile lies before this one, or with `is_put` after it, along axis 0. */
static bool has_neighbour(const AeSpe *spe, const AeTile *tile, bool is_put)
{
    return is_put ? tile->end[0] < spe->whole.end[0] : tile->first[0] > spe->whole.first[0];
}

static bool uses_slot(const AeSpe *spe, const AeTile *tile, bool is_put)
{
    return spe->edges.slot_bytes && has_neighbour(spe, tile, is_put) &&
           spe->number != (is_put ? spe->job->schedule.workers - 1 : 0);
}

static bool is_at_border(const AeSpe *spe, const AeTile *tile)
{
    return !has_neighbour(spe, tile, false) || !has_neighbour(spe, tile, true) ||
           tile->first[1] == spe->whole.first[1] || tile->end[1] == spe->whole.end[1];
}

bool ae_needs_memory(const AeSpe *spe, int number, const AeTile *tile, bool is_put)
{
    const JobRegion *region = &spe->regions[number];
    if (passes_down(region))
        return has_neighbour(spe, tile, is_put) && !uses_slot(spe, tile, is_put);
    if (region->use & AE_USE_READ_AT_BORDER && region->capacity && !is_put)
        return is_at_border(spe, tile);
    return !(region->use & AE_USE_PASSED_ACROSS && region->capacity);
}

static int held_bytes(const AeSpe *spe, int number)
{
    const JobRegion *region = &spe->regions[number];
    return passes_down(region) ? (int)volume_of(region, box_of(spe, NOW, number)) * region->bytes : 0;
}

void ae_edges_take(AeSpe *spe, const AeTile *tile)
{
    if (!uses_slot(spe, tile, false))
        return;
    int slot = (int)(spe->edges.taken++ % EDGE_SLOTS);
    const char *from = spe->edges.slots + (ae_index)slot * spe->edges.slot_bytes;
    for (int i = 0; i < spe->job->region_count; from += slot_share(&spe->regions[i++])) {
        memcpy(spe->states[i].data, from, (size_t)held_bytes(spe, i));
        charge_copy(held_bytes(spe, i));
    }
    mfc_sndsig(&spe->edges.emptied[slot].value, spe->job->signals[spe->number - 1][1], TAG_CONTROL, 0, 0);
}

void ae_wait_for_bits(AeSpe *spe, uint32_t bits)
{
    while (bits & ~spe->signalled)
        spe->signalled |= spu_read_signal2();
    spe->signalled &= ~bits;
}

/* In whole quadwords. */
static void put_view(AeSpe *spe, int number, ae_address address)
{
    for (int done = 0, end = (int)round_up(held_bytes(spe, number), QUADWORD), bytes; done < end; done += bytes) {
        bytes = ae_min_int(ae_puts_make_room(spe) / QUADWORD * QUADWORD, end - done);
        memcpy(ae_batch_add(&spe->puts, address + (ae_address)done, bytes), spe->states[number].data + done,
               (size_t)bytes);
        charge_copy(bytes);
    }
}

void ae_edges_give(AeSpe *spe, const AeTile *tile)
{
    if (!uses_slot(spe, tile, true))
        return;
    int slot = (int)(spe->edges.given++ % EDGE_SLOTS);
    ae_wait_for_bits(spe, spe->edges.emptied[slot].value);
    /* Every SPE lays out a job alike. */
    ae_address to = spe->job->local_stores[spe->number + 1] +
                    ae_spu_offset(spe->edges.slots + (ae_index)slot * spe->edges.slot_bytes);
    for (int i = 0; i < spe->job->region_count; to += (ae_address)slot_share(&spe->regions[i++]))
        put_view(spe, i, to);
}

void ae_edges_end(AeSpe *spe)
{
    ae_wait_for_bits(spe, ALL_SLOTS);
}
