/* What is due at each cycle: a wheel for the near future, and a heap for the rest. */
#include "agenda.h"

#include "memory.h"

#include <stdlib.h>

typedef struct FarTask {
    uint64_t cycle;
    Task *task;
} FarTask;

TaskPage *ae_agenda_add_page(Agenda *agenda, uint64_t cycle, Turn turn)
{
    TaskList *list = &agenda->near[cycle % NEAR_CYCLES][turn];
    TaskPage *page = agenda->spare ? agenda->spare : ae_sim_allocate(sizeof *page);
    agenda->spare = page->next;
    page->next = NULL;
    page->count = 0;
    *(list->last ? &list->last->next : &list->first) = page;
    agenda->occupied[cycle % NEAR_CYCLES / CYCLES_PER_WORD] |= 1ULL << cycle % CYCLES_PER_WORD;
    return list->last = page;
}

void ae_agenda_add_far(Agenda *agenda, Task *task, uint64_t cycle)
{
    if (agenda->far_count == agenda->far_capacity) {
        agenda->far_capacity = 2 * agenda->far_capacity + 16;
        agenda->far = ae_sim_resize(agenda->far, agenda->far_capacity * sizeof *agenda->far);
    }
    size_t at = agenda->far_count++;
    for (; at > 0 && agenda->far[(at - 1) / 2].cycle > cycle; at = (at - 1) / 2)
        agenda->far[at] = agenda->far[(at - 1) / 2];
    agenda->far[at] = (FarTask){cycle, task};
}

static Task *take_earliest(Agenda *agenda)
{
    FarTask *heap = agenda->far, last = heap[--agenda->far_count];
    Task *earliest = heap[0].task;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < agenda->far_count; at = child) {
        child += child + 1 < agenda->far_count && heap[child + 1].cycle < heap[child].cycle;
        if (heap[child].cycle >= last.cycle)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return earliest;
}

static void drop_cycle(Agenda *agenda, uint64_t cycle)
{
    for (Turn turn = 0; turn < TURNS; turn++) {
        TaskList *list = &agenda->near[cycle % NEAR_CYCLES][turn];
        if (!list->last)
            continue;
        list->last->next = agenda->spare;
        agenda->spare = list->first;
        *list = (TaskList){0};
    }
    agenda->occupied[cycle % NEAR_CYCLES / CYCLES_PER_WORD] &= ~(1ULL << cycle % CYCLES_PER_WORD);
}

/* UINT64_MAX if the wheel is empty. */
static uint64_t next_near_cycle(const Agenda *agenda)
{
    for (uint64_t cycle = agenda->now; cycle - agenda->now < NEAR_CYCLES;) {
        uint64_t later = agenda->occupied[cycle % NEAR_CYCLES / CYCLES_PER_WORD] >> cycle % CYCLES_PER_WORD;
        if (later)
            return cycle + (uint64_t)__builtin_ctzll(later);
        cycle += CYCLES_PER_WORD - cycle % CYCLES_PER_WORD;
    }
    return UINT64_MAX;
}

bool ae_agenda_advance(Agenda *agenda)
{
    drop_cycle(agenda, agenda->now);
    uint64_t next = next_near_cycle(agenda);
    if (agenda->far_count && agenda->far[0].cycle < next)
        next = agenda->far[0].cycle;
    if (next == UINT64_MAX)
        return false;
    agenda->now = next;
    while (agenda->far_count && agenda->far[0].cycle == agenda->now) {
        Task *task = take_earliest(agenda);
        task->due = false;
        agenda_add(agenda, task, agenda->now, TURN_NEW);
    }
    return true;
}

void ae_agenda_reset(Agenda *agenda)
{
    for (uint64_t cycle; (cycle = next_near_cycle(agenda)) != UINT64_MAX;)
        drop_cycle(agenda, cycle);
    agenda->now = agenda->far_count = 0;
}

void ae_agenda_free(Agenda *agenda)
{
    ae_agenda_reset(agenda);
    while (agenda->spare) {
        TaskPage *page = agenda->spare;
        agenda->spare = page->next;
        free(page);
    }
    free(agenda->far);
}
