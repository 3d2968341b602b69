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

void *ae_region_read(AeSpe *spe, int number, const ae_index *indices, void *value)
{
    const JobRegion *region = &spe->regions[number];
    const char *data = spe->views[number].data;
    if (data)
        return memcpy(value, data + position_of(spe, number, indices) * region->bytes, (size_t)region->bytes);
    ae_address base = spe->states[number].base, first = base + (ae_address)region->existing_first;
    ae_cache_read(spe, ae_element_address(spe, number, indices), value, region->bytes, first,
                  region->table ? first : base + (ae_address)region->existing_end);
    return value;
}

void ae_region_write(AeSpe *spe, int number, const ae_index *indices, const void *value)
{
    const JobRegion *region = &spe->regions[number];
    const AeCellView *view = &spe->views[number];
    if (!view->data) {
        ae_memory_write(spe, ae_element_address(spe, number, indices), value, region->bytes, region->use & USE_PADDED);
        return;
    }
    ae_index position = position_of(spe, number, indices);
    memcpy((char *)view->data + position * region->bytes, value, (size_t)region->bytes);
    if (view->stored)
        view->stored[position] = true;
}

static ae_address scratch_of(const AeSpe *spe)
{
    return spe->job->scratch + (ae_address)spe->number * SCRATCH_BYTES;
}

void *ae_memory_read(AeSpe *spe, ae_address address, void *value, int bytes)
{
    ae_cache_read(spe, address, value, bytes, scratch_of(spe), spe->scratch_free);
    return value;
}

/* Where the model runs on x86, a store of a long double leaves its padding alone. */
void ae_memory_write(AeSpe *spe, ae_address address, const void *value, int bytes, bool is_long_double)
{
    if (!is_long_double || LDBL_MANT_DIG != 64)
        ae_cache_write(spe, address, value, bytes);
    else
        for (int part = 0; part < bytes; part += (int)sizeof(long double))
            ae_cache_write(spe, address + (ae_address)part, (const char *)value + part, X87_BYTES);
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

ae_address ae_scratch_reserve(AeSpe *spe, ae_index bytes)
{
    ae_address memory = spe->scratch_free;
    if ((ae_address)bytes > scratch_of(spe) + SCRATCH_BYTES - memory)
        ae_check_failed("aecute", "a local array of % bytes takes an iteration past the limit of % bytes on cell",
                        bytes, (ae_index)SCRATCH_BYTES);
    spe->scratch_free += (ae_address)round_up(bytes, AE_CELL_LINE);
    return memory;
}

void ae_scratch_release(AeSpe *spe, ae_address memory)
{
    spe->scratch_free = memory;
}
