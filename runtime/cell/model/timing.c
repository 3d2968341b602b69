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

static Cycle use_memory(const Command *command, Cycle from)
{
    uint64_t lines = 0;
    for (const Piece *piece = command->pieces; piece < command->pieces + command->count; piece++)
        lines += (piece->address + piece->bytes - 1) / AE_CELL_LINE - piece->address / AE_CELL_LINE + 1;
    if (ae_cell.memory_free < (double)from)
        ae_cell.memory_free = (double)from;
    ae_cell.memory_free += (double)(lines * AE_CELL_LINE) * AE_CELL_MEGAHERTZ / AE_MEMORY_MEGABYTES;
    *(is_get(command) ? &ae_cell.counts.bytes_in : &ae_cell.counts.bytes_out) += (long long)command->bytes;
    return (Cycle)ae_cell.memory_free;
}

static Cycle transfer_end(Spe *spe, const Command *command, Cycle start)
{
    ae_cell.counts.transfers++;
    ae_cell.counts.list_elements += command->list ? command->count : 0;
    Cycle end = use_port(spe, !is_get(command), start, command->bytes);
    for (int i = 0; i < AE_CELL_SPES; i++) {
        Spe *other = ae_cell.spes[i];
        if (other && command->pieces->address - (uintptr_t)other->local_store < AE_LOCAL_STORE)
            return ae_max_unsigned(end, use_port(other, is_get(command), start, command->bytes));
    }
    /* From its issue, so that a command which waits for a fence does not hold up other SPEs. */
    return ae_max_unsigned(end, use_memory(command, spe->clock));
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
