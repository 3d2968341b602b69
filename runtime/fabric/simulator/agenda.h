/* What is due at each cycle. Only a task that can move is on the agenda, so an idle PE costs nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first member of a Buffer or a transfer. */
typedef struct {
    bool is_transfer;
    bool due;
} Task;

typedef struct {
    Task **tasks;
    size_t count, capacity;
} TaskList;

/* Tasks that lost their turn at a link come first, which is how colors take turns. */
typedef enum { TURN_LOST, TURN_NEW, TURNS } Turn;

enum { NEAR_CYCLES = 32 };

typedef struct {
    uint64_t now;
    TaskList near[NEAR_CYCLES][TURNS]; /* by cycle, modulo NEAR_CYCLES */
    size_t near_count;
    struct FarTask *far; /* a heap */
    size_t far_count, far_capacity;
} Agenda;

void ae_task_list_grow(TaskList *list);
void ae_agenda_add_far(Agenda *agenda, Task *task, uint64_t cycle);

/* Does nothing for a task that is due already: each waits for one thing, so it cannot be wanted sooner. */
static inline void agenda_add(Agenda *agenda, Task *task, uint64_t cycle, Turn turn)
{
    if (task->due)
        return;
    task->due = true;
    if (cycle - agenda->now >= NEAR_CYCLES) {
        ae_agenda_add_far(agenda, task, cycle);
        return;
    }
    TaskList *list = &agenda->near[cycle % NEAR_CYCLES][turn];
    if (list->count == list->capacity)
        ae_task_list_grow(list);
    list->tasks[list->count++] = task;
    agenda->near_count++;
}

/* Drops the tasks of the present cycle, and moves to the next that has any: false if there is none. */
bool ae_agenda_advance(Agenda *agenda);
/* Back to cycle 0, with nothing due. */
void ae_agenda_reset(Agenda *agenda);
void ae_agenda_free(Agenda *agenda);
