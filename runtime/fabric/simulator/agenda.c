/* What is due at each cycle: a wheel for the near future, and a heap for the rest. */
#include "agenda.h"

#include "memory.h"

#include <stdlib.h>

typedef struct FarTask {
    uint64_t cycle;
    Task *task;
} FarTask;

void ae_task_list_grow(TaskList *list)
{
    list->capacity = 2 * list->capacity + 16;
    list->tasks = ae_sim_resize(list->tasks, list->capacity * sizeof *list->tasks);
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

bool ae_agenda_advance(Agenda *agenda)
{
    for (Turn turn = 0; turn < TURNS; turn++) {
        TaskList *list = &agenda->near[agenda->now % NEAR_CYCLES][turn];
        agenda->near_count -= list->count;
        list->count = 0;
    }
    if (!agenda->near_count && !agenda->far_count)
        return false;
    agenda->now = agenda->near_count ? agenda->now + 1 : agenda->far[0].cycle;
    while (agenda->far_count && agenda->far[0].cycle == agenda->now) {
        Task *task = take_earliest(agenda);
        task->due = false;
        agenda_add(agenda, task, agenda->now, TURN_NEW);
    }
    return true;
}

void ae_agenda_reset(Agenda *agenda)
{
    for (int cycle = 0; cycle < NEAR_CYCLES; cycle++)
        for (Turn turn = 0; turn < TURNS; turn++)
            agenda->near[cycle][turn].count = 0;
    agenda->now = agenda->near_count = agenda->far_count = 0;
}

void ae_agenda_free(Agenda *agenda)
{
    for (int cycle = 0; cycle < NEAR_CYCLES; cycle++)
        for (Turn turn = 0; turn < TURNS; turn++)
            free(agenda->near[cycle][turn].tasks);
    free(agenda->far);
}
