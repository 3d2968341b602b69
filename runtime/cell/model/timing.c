/* When a command finishes. Main memory serves commands in the order of their issue, a whole line for every line that
 * an element touches; each local store has a port for either direction. */
#include "machine.h"

#include <aecute/scalar.h>

/* How many commands are in the queue, and when the first of them leaves it. */
static int queued(const Spe *spe, Cycle *first)
{
    int count = 0;
    *first = UINT64_MAX;
    for (int i = 0; i < spe->pending_count; i++)
        if (spe->pending[i]->finish > spe->clock) {
            *first = ae_min_unsigned(*first, spe->pending[i]->finish);
            count++;
        }
    return count;
}

unsigned ae_mfc_free_slots(void)
{
    AE_WORK(0, 1);
    return (unsigned)(AE_MFC_QUEUE - queued(ae_spe_enter(), &(Cycle){0}));
}

static Cycle use_port(Spe *spe, bool outward, Cycle from, size_t bytes)
{
    return spe->ports[outward] = ae_max_unsigned(spe->ports[outward], from) + bytes / AE_PORT_BYTES;
}

static Cycle use_memory(uint64_t lines, Cycle from)
{
    if (ae_cell.memory_free < (double)from)
        ae_cell.memory_free = (double)from;
    ae_cell.memory_free += (double)(lines * AE_CELL_LINE) * AE_CELL_MEGAHERTZ / AE_MEMORY_MEGABYTES;
    return (Cycle)ae_cell.memory_free;
}

/* The SPE whose local store has this effective address, or NULL. */
static Spe *owner_of(uint64_t address)
{
    for (int i = 0; i < AE_CELL_SPES; i++)
        if (ae_cell.spes[i] && address - (uintptr_t)ae_cell.spes[i]->local_store < AE_LOCAL_STORE)
            return ae_cell.spes[i];
    return NULL;
}

static Cycle transfer_end(Spe *spe, const Command *command, Cycle start)
{
    AeCellCounts *counts = &ae_cell.counts;
    counts->transfers++;
    counts->list_elements += command->list ? command->count : 0;
    Cycle end = use_port(spe, !is_get(command), start, command->bytes);
    uint64_t lines = 0;
    for (const Piece *piece = command->pieces; piece < command->pieces + command->count; piece++) {
        Spe *other = owner_of(piece->address);
        *(other ? &counts->bytes_passed : is_get(command) ? &counts->bytes_in : &counts->bytes_out) += piece->bytes;
        if (other)
            end = ae_max_unsigned(end, use_port(other, is_get(command), start, piece->bytes));
        else
            lines += (piece->address + piece->bytes - 1) / AE_CELL_LINE - piece->address / AE_CELL_LINE + 1;
    }
    /* From its issue, so that a command which waits for a fence does not hold up other SPEs. */
    return lines ? ae_max_unsigned(end, use_memory(lines, spe->clock)) : end;
}

void ae_mfc_time(Spe *spe, Command *command)
{
    Cycle first;
    if (queued(spe, &first) == AE_MFC_QUEUE) {
        ae_spe_wait_until(spe, first, true);
        ae_spe_enter();
    }
    Cycle start = spe->clock;
    for (int i = 0; i < spe->pending_count; i++)
        if (is_ordered(spe->pending[i], command))
            start = ae_max_unsigned(start, spe->pending[i]->finish);
    if (is_signal(command))
        command->finish = start + AE_SIGNAL_LATENCY;
    else
        command->finish = command->count ? transfer_end(spe, command, start) + AE_DMA_LATENCY : start;
    ae_trace_transfer(spe, command);
}
