/* Sets of addresses. */
#pragma once

#include "runtime/core/footprint.h"

#include <stddef.h>

/* Ascending, and neither empty nor touching one another. Zeroed, it is the empty set. */
typedef struct {
    Hull *items;
    size_t count, room;
} Runs;

#define FOR_EACH_RUN(run, runs) for (const Hull *run = (runs)->items; run && run < (runs)->items + (runs)->count; run++)

/* The set of a run that is not empty, to be read only. */
#define ONE_RUN(hull) (&(const Runs){&(hull), 1, 0})

void ae_runs_clear(Runs *runs);
/* Appends in any order, and joins the last run if they are at most `slack` apart. ae_runs_sort makes it a set again. */
void ae_runs_append(Runs *runs, Hull run, ae_index slack);
void ae_runs_sort(Runs *runs);

void ae_runs_add(Runs *runs, const Runs *other);
void ae_runs_remove(Runs *runs, const Runs *other);
/* New sets. */
Runs ae_runs_common(const Runs *a, const Runs *b);
Runs ae_runs_without(const Runs *a, const Runs *b);

/* The position of the first run that ends after `address`. */
size_t ae_runs_find(const Runs *runs, ae_index address);
bool ae_runs_meet(const Runs *runs, Hull run);
ae_index ae_runs_bytes(const Runs *runs);
