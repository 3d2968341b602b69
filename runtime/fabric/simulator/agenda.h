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

enum { TASKS_PER_PAGE = 510, NEAR_CYCLES = 4096, CYCLES_PER_WORD = 64 };

typedef struct TaskPage {
    struct TaskPage *next;
    size_t count;
    Task *tasks[TASKS_PER_PAGE];
} TaskPage;

typedef struct {
    TaskPage *first, *last;
} TaskList;

/* Tasks that lost their turn at a link come first, which is how colors take turns. */
typedef enum { TURN_LOST, TURN_NEW, TURNS } Turn;

typedef struct {
    uint64_t now;
    TaskList near[NEAR_CYCLES][TURNS];                /* by cycle, modulo NEAR_CYCLES */
    uint64_t occupied[NEAR_CYCLES / CYCLES_PER_WORD]; /* a bit for each of those that has tasks */
    TaskPage *spare;
    struct FarTask *far; /* a heap */
    size_t far_count, far_capacity;
} Agenda;

/* Returns the new last page of that cycle's list. */
TaskPage *ae_agenda_add_page(Agenda *agenda, uint64_t cycle, Turn turn);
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
    TaskPage *page = agenda->near[cycle % NEAR_CYCLES][turn].last;
    if (!page || page->count == TASKS_PER_PAGE)
        page = ae_agenda_add_page(agenda, cycle, turn);
    page->tasks[page->count++] = task;
}

/* Drops the tasks of the present cycle, and moves to the next that has any: false if there is none. */
bool ae_agenda_advance(Agenda *agenda);
/* Back to cycle 0, with nothing due. */
void ae_agenda_reset(Agenda *agenda);
void ae_agenda_free(Agenda *agenda);
