/* The memory of PEs, and the host's loads and reads of it. */
#include "simulator.h"

#include <stdlib.h>
#include <string.h>

void *ae_sim_reserve(Site *site, Memory **list, const char *symbol, size_t bytes)
{
    if (!site->is_host && bytes > AE_PE_DATA_BYTES - site->used_bytes) {
        ae_sim_fault(site->fabric, AE_FAULT_MEMORY, site,
                     "has no room for %zu bytes of %s: %zu of its %d bytes for data are in use", bytes,
                     symbol ? symbol : "an allocation", site->used_bytes, AE_PE_DATA_BYTES);
        return NULL;
    }
    Memory *memory = ae_sim_resize(NULL, sizeof *memory);
    *memory = (Memory){*list, symbol, bytes, ae_sim_allocate(bytes)};
    *list = memory;
    site->used_bytes += bytes;
    if (site->used_bytes > site->usage.most_bytes)
        site->usage.most_bytes = site->used_bytes;
    return memory->data;
}

void ae_sim_release(Site *site, Memory **list, const void *data)
{
    for (bool reached = false; *list && !reached;) {
        Memory *memory = *list;
        reached = memory->data == data;
        *list = memory->next;
        site->used_bytes -= memory->bytes;
        free(memory->data);
        free(memory);
    }
}

Memory *ae_sim_find_symbol(const Site *site, const char *symbol)
{
    Memory *memory = site->symbols;
    while (memory && strcmp(memory->symbol, symbol) != 0)
        memory = memory->next;
    return memory;
}

void ae_fabric_symbol(AeFabric *fabric, AeRectangle where, const char *symbol, size_t bytes)
{
    if (!ae_sim_claim(fabric, where))
        return;
    FOR_EACH_SITE (site, fabric, where) {
        if (ae_sim_find_symbol(site, symbol))
            ae_sim_fault(fabric, AE_FAULT_USAGE, site, "has two symbols named %s", symbol);
        if (fabric->fault || !ae_sim_reserve(site, &site->symbols, symbol, bytes))
            return;
    }
}

static void transact(AeFabric *fabric, AeRectangle where, const char *symbol, AeCopy *copy, void *context,
                     uint64_t *total)
{
    enum { WAVELETS_PER_100_CYCLES = AE_HOST_CHANNELS * AE_HOST_WAVELETS_PER_100_CYCLES };
    if (!ae_sim_check_rectangle(fabric, where))
        return;
    uint64_t wavelets = 0;
    FOR_EACH_SITE (site, fabric, where) {
        Memory *memory = ae_sim_find_symbol(site, symbol);
        size_t bytes = memory ? copy(site->x, site->y, memory->data, memory->bytes, context) : 0;
        if (!site->is_host) {
            *total += bytes;
            wavelets += (bytes + AE_WAVELET_BYTES - 1) / AE_WAVELET_BYTES;
        }
    }
    if (!wavelets)
        return;
    uint64_t cycles =
        AE_HOST_TRANSACTION_CYCLES + (100 * wavelets + WAVELETS_PER_100_CYCLES - 1) / WAVELETS_PER_100_CYCLES;
    fabric->totals.host_cycles += cycles;
    ae_sim_pass_time(fabric, total == &fabric->totals.bytes_in ? "load" : "read", symbol, cycles);
}

void ae_fabric_load_with(AeFabric *fabric, AeRectangle where, const char *symbol, AeCopy *copy, void *context)
{
    if (!fabric->fault)
        transact(fabric, where, symbol, copy, context, &fabric->totals.bytes_in);
}

void ae_fabric_read_with(AeFabric *fabric, AeRectangle where, const char *symbol, AeCopy *copy, void *context)
{
    transact(fabric, where, symbol, copy, context, &fabric->totals.bytes_out);
}

static bool all_have(AeFabric *fabric, AeRectangle where, const char *symbol)
{
    if (!ae_sim_check_rectangle(fabric, where))
        return false;
    for (int y = where.y; y < where.y + where.height; y++)
        for (int x = where.x; x < where.x + where.width; x++) {
            const Site *site = ae_sim_site(fabric, x, y);
            if (!site || !ae_sim_find_symbol(site, symbol)) {
                ae_sim_fault(fabric, AE_FAULT_USAGE, NULL, "PE (%d, %d) has no symbol %s", x, y, symbol);
                return false;
            }
        }
    return true;
}

static size_t load_next(int x, int y, void *memory, size_t bytes, void *context)
{
    (void)x, (void)y;
    const char **next = context;
    memcpy(memory, *next, bytes);
    *next += bytes;
    return bytes;
}

static size_t read_next(int x, int y, void *memory, size_t bytes, void *context)
{
    (void)x, (void)y;
    char **next = context;
    memcpy(*next, memory, bytes);
    *next += bytes;
    return bytes;
}

void ae_fabric_load(AeFabric *fabric, AeRectangle where, const char *symbol, const void *data)
{
    const char *next = data;
    if (all_have(fabric, where, symbol))
        ae_fabric_load_with(fabric, where, symbol, load_next, &next);
}

void ae_fabric_read(AeFabric *fabric, AeRectangle where, const char *symbol, void *data)
{
    char *next = data;
    if (all_have(fabric, where, symbol))
        ae_fabric_read_with(fabric, where, symbol, read_next, &next);
}
