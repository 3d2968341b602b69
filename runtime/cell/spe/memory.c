/* The memory that a tile's code reaches through the runtime: elements that may lie anywhere, and local arrays. */
#include "spe.h"

#include <float.h>

enum { X87_BYTES = 10 };

/* Where the element lies in its view. */
static ae_index position_of(const AeSpe *spe, int number, const ae_index *indices)
{
    const AeCellView *view = &spe->views[number];
    ae_index position = view->origin;
    for (int d = 0; d < spe->regions[number].rank; d++)
        position += indices[d] * view->pitch[d];
    AE_WORK(VIEW_CYCLES, 0);
    return position;
}

ae_index ae_strip_turns(const AeSpe *spe)
{
    return spe->job->strip_turns;
}

bool ae_is_resident(const AeSpe *spe, int region)
{
    return spe->states[region].is_resident[NOW];
}

/* If not, gives its address. */
static bool is_in_view(AeSpe *spe, int number, const ae_index *indices, bool reads, ae_address *address)
{
    const RegionState *state = &spe->states[number];
    if (state->window ? ae_window_holds(spe, number, indices, reads) : state->is_resident[NOW])
        return true;
    *address = ae_element_address(spe, number, indices);
    return state->window && ae_window_follows(spe, number, indices, reads, ae_cache_holds(spe, *address));
}

/* Nothing is known of the object but the bytes that are read. */
#define UNKNOWN_OBJECT(address) ((Existing){address, &(ae_index){0}, &(ae_index){0}})

void *ae_region_read(AeSpe *spe, int number, const ae_index *indices, void *value)
{
    const JobRegion *region = &spe->regions[number];
    ae_address address;
    if (is_in_view(spe, number, indices, true, &address))
        return memcpy(value, spe->states[number].data + position_of(spe, number, indices) * region->bytes,
                      (size_t)region->bytes);
    ae_cache_read(spe, address, value, region->bytes,
                  region->table ? UNKNOWN_OBJECT(address) : existing_of(spe, number));
    return value;
}

void *ae_resident_read(AeSpe *spe, int number, const ae_index *indices, void *value)
{
    const AeBounds *box = box_of(spe, NOW, number);
    AE_WORK((ae_index)spe->regions[number].rank * WINDOW_CYCLES, 0);
    for (int d = 0; d < spe->regions[number].rank; d++)
        if (indices[d] < box[d].first || indices[d] > box[d].last)
            return value;
    return ae_region_read(spe, number, indices, value);
}

void ae_region_write(AeSpe *spe, int number, const ae_index *indices, const void *value)
{
    const JobRegion *region = &spe->regions[number];
    const RegionState *state = &spe->states[number];
    ae_address address;
    if (!is_in_view(spe, number, indices, false, &address)) {
        ae_memory_write(spe, address, value, region->bytes, region->use & USE_PADDED);
        return;
    }
    ae_index position = position_of(spe, number, indices);
    memcpy(state->data + position * region->bytes, value, (size_t)region->bytes);
    if (state->stored)
        state->stored[position] = true;
}

static ae_address scratch_of(const AeSpe *spe)
{
    return spe->job->scratch + (ae_address)spe->number * SCRATCH_BYTES;
}

void *ae_scratch_pointer(AeSpe *spe, ae_address address)
{
    ae_address offset = address - scratch_of(spe);
    return spe->job->scratch && offset < (ae_address)spe->job->local_bytes ? spe->near_scratch + offset : NULL;
}

void *ae_memory_read(AeSpe *spe, ae_address address, void *value, int bytes)
{
    const void *local = ae_scratch_pointer(spe, address);
    if (local) {
        AE_WORK(VIEW_CYCLES, 0);
        return memcpy(value, local, (size_t)bytes);
    }
    ae_index reserved = (ae_index)(spe->scratch_free - scratch_of(spe));
    bool is_scratch = address - scratch_of(spe) < (ae_address)reserved;
    ae_cache_read(spe, address, value, bytes,
                  is_scratch ? (Existing){scratch_of(spe), &(ae_index){0}, &reserved} : UNKNOWN_OBJECT(address));
    return value;
}

static void write_bytes(AeSpe *spe, ae_address address, const void *value, int bytes)
{
    void *local = ae_scratch_pointer(spe, address);
    if (local) {
        AE_WORK(VIEW_CYCLES, 0);
        memcpy(local, value, (size_t)bytes);
    } else {
        ae_cache_write(spe, address, value, bytes);
    }
}

/* Where the model runs on x86, a store of a long double leaves its padding alone. */
void ae_memory_write(AeSpe *spe, ae_address address, const void *value, int bytes, bool is_long_double)
{
    if (!is_long_double || LDBL_MANT_DIG != 64)
        write_bytes(spe, address, value, bytes);
    else
        for (int part = 0; part < bytes; part += (int)sizeof(long double))
            write_bytes(spe, address + (ae_address)part, (const char *)value + part, X87_BYTES);
}

void *ae_local_reserve(AeSpe *spe, ae_index bytes)
{
    char *memory = spe->arena_free;
    if (bytes > spe->arena_end - memory)
        ae_check_failed("aecute", "SPE % has no room for % bytes in its local store", (ae_index)spe->number, bytes);
    spe->arena_free += round_up(bytes, QUADWORD);
    return memory;
}

void ae_local_release(AeSpe *spe, void *memory)
{
    spe->arena_free = memory;
}

static ae_index far_start(const AeSpe *spe)
{
    return round_up(spe->job->local_bytes + QUADWORD, AE_CELL_LINE);
}

/* An array lies wholly in the local store or wholly outside, with the address just past its end. */
ae_address ae_scratch_reserve(AeSpe *spe, ae_index bytes)
{
    ae_index start = (ae_index)(spe->scratch_free - scratch_of(spe));
    if (start < far_start(spe))
        spe->near_used = start;
    if (bytes >= spe->job->local_bytes - start)
        start = ae_max(round_up(start, AE_CELL_LINE), far_start(spe));
    if (bytes > SCRATCH_BYTES - start)
        ae_check_failed("aecute", "a local array of % bytes takes an iteration past the limit of % bytes on cell",
                        bytes, (ae_index)SCRATCH_BYTES);
    spe->scratch_free = scratch_of(spe) + (ae_address)(start + round_up(bytes, QUADWORD));
    return scratch_of(spe) + (ae_address)start;
}

void ae_scratch_release(AeSpe *spe, ae_address memory)
{
    bool is_first_far = memory == scratch_of(spe) + (ae_address)far_start(spe);
    spe->scratch_free = is_first_far ? scratch_of(spe) + (ae_address)spe->near_used : memory;
}
