/* The memory flow controller. Data moves as late as the program allows and in seeded random order, whatever the
 * modelled time; signals go as early as they may. So a missing wait or fence shows in every run. */
#include "machine.h"

#include "runtime/core/record.h"

#include <stdlib.h>
#include <string.h>

enum { STATUS_CYCLES = 6 };

static int roll(Spe *spe, int sides)
{
    spe->dice = spe->dice * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)((spe->dice >> 33) % (uint64_t)sides);
}

static void copy_pieces(const Command *command)
{
    for (const Piece *piece = command->pieces; piece < command->pieces + command->count; piece++)
        if (is_get(command))
            memmove(piece->local, host_pointer(piece->address), piece->bytes);
        else
            memmove(host_pointer(piece->address), piece->local, piece->bytes);
    for (int i = 0; i < command->spoilt_count; i++)
        memset(command->spoilt[i].local, AE_POISON, command->spoilt[i].bytes);
}

static void send_signal(const Command *command)
{
    AeChannel channel;
    Spe *target = ae_signal_target(command->address, &channel);
    ae_channel_deliver(target, channel, AE_AT(unsigned, command->local, 0), command->finish);
}

/* After those that it must follow. */
static void move(Spe *spe, Command *command)
{
    if (command->moved)
        return;
    for (int i = 0; i < spe->pending_count; i++)
        if (is_ordered(spe->pending[i], command))
            move(spe, spe->pending[i]);
    ae_mfc_check_watched(spe, command);
    if (is_signal(command))
        send_signal(command);
    else
        copy_pieces(command);
    command->moved = true;
}

static void retire(Spe *spe, int position)
{
    Command *command = spe->pending[position];
    move(spe, command);
    if (is_signal(command))
        ae_mfc_check_watched(spe, command);
    ae_spe_wait_until(spe, command->finish, true);
    spe->pending_count--;
    memmove((void *)&spe->pending[position], (const void *)&spe->pending[position + 1],
            (size_t)(spe->pending_count - position) * sizeof(Command *));
    free(command->pieces);
    free(command->snapshot);
    free(command->spoilt);
    free(command);
}

static void retire_tags(Spe *spe, unsigned tags)
{
    for (;;) {
        int positions[MAX_PENDING], count = 0;
        for (int i = 0; i < spe->pending_count; i++)
            if (tags >> spe->pending[i]->tag & 1)
                positions[count++] = i;
        if (!count)
            return;
        retire(spe, positions[roll(spe, count)]);
    }
}

static void set_order(Spe *spe, Command *command)
{
    if (command->opcode == MFC_BARRIER_CMD)
        spe->barrier = command->number;
    if (command->opcode & MFC_BARRIER_ENABLE)
        spe->tag_barriers[command->tag] = command->number;
    command->after_all = spe->barrier;
    command->after_in_tag = command->opcode & MFC_FENCE_ENABLE ? command->number : spe->tag_barriers[command->tag];
}

void ae_mfc_issue(unsigned opcode, volatile void *ls, uint64_t ea, const volatile void *list, unsigned size,
                  unsigned tag)
{
    AE_WORK(0, AE_DMA_ISSUE);
    Spe *spe = ae_spe_enter();
    Command *command = ae_allocate(1, sizeof *command);
    *command = (Command){opcode, tag, size, (char *)ls, ea, (const mfc_list_element_t *)list, .number = ++spe->issued};
    ae_mfc_decode(spe, command);
    set_order(spe, command);
    /* So far behind that it must have left the queue. */
    if (spe->pending_count == MAX_PENDING)
        retire(spe, 0);
    ae_mfc_time(spe, command);
    for (int i = 0; i < spe->pending_count; i++)
        if (is_ordered(spe->pending[i], command) && ae_mfc_conflict(spe->pending[i], command))
            move(spe, spe->pending[i]);
    ae_mfc_check_races(spe, command);
    ae_mfc_watch(command);
    spe->pending[spe->pending_count++] = command;
    if (is_signal(command))
        move(spe, command);
}

void ae_mfc_write_tag_mask(unsigned mask)
{
    ae_spe_enter()->tag_mask = mask;
}

unsigned ae_mfc_read_tag_mask(void)
{
    return ae_spe_enter()->tag_mask;
}

static Cycle finish_of_tag(const Spe *spe, unsigned tag)
{
    Cycle finish = 0;
    for (int i = 0; i < spe->pending_count; i++)
        if (spe->pending[i]->tag == tag)
            finish = ae_max_unsigned(finish, spe->pending[i]->finish);
    return finish;
}

/* Those of the mask that are complete now; or with `waits`, when the first of them is. */
static unsigned complete_tags(const Spe *spe, bool waits)
{
    Cycle first = UINT64_MAX;
    for (unsigned tag = 0; tag < AE_MFC_TAGS; tag++)
        if (spe->tag_mask >> tag & 1)
            first = ae_min_unsigned(first, finish_of_tag(spe, tag));
    unsigned tags = 0;
    for (unsigned tag = 0; tag < AE_MFC_TAGS; tag++)
        tags |= (unsigned)(finish_of_tag(spe, tag) <= ae_max_unsigned(spe->clock, waits ? first : 0)) << tag;
    return tags & spe->tag_mask;
}

unsigned ae_mfc_read_tag_status(unsigned update)
{
    AE_WORK(0, STATUS_CYCLES);
    Spe *spe = ae_spe_enter();
    unsigned tags = update == MFC_TAG_UPDATE_ALL ? spe->tag_mask : complete_tags(spe, update == MFC_TAG_UPDATE_ANY);
    retire_tags(spe, tags);
    return tags;
}

void ae_mfc_finish(Spe *spe)
{
    for (int i = 0; i < spe->pending_count; i++)
        if (!spe->pending[i]->moved && spe->pending[i]->count)
            ae_mfc_fault(spe, spe->pending[i], "the program ended without waiting for it", NULL, NULL);
    /* The stack that they may use is gone. */
    for (int i = 0; i < spe->pending_count; i++) {
        spe->pending[i]->count = 0;
        spe->pending[i]->list = NULL;
    }
    retire_tags(spe, ~0U);
}
