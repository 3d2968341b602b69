/* The launches that wait in a queue, as the files that slant and run them share them. */
#pragma once

#include "runtime/core/footprint.h"

#include <aecute/cpu_queue.h>

enum { MAX_QUEUED = 256, MAX_QUEUED_ARRAYS = 48 };

/* In the queue, a loop's iteration c has the number origin + c, or origin - c. */
typedef struct {
    bool descends;
    ae_index origin;
} Numbering;

/* Iteration i on a level lies at i + shift in the space that is tiled. A level that the band lacks has one, i = 0. */
typedef struct {
    const AeCpuStage *stage;
    const AeCpuCode *code;
    AeBand band; /* in the queue's numbers, like the touches */
    Numbering numberings[AE_MAX_AXES];
    int axes[AE_LEVELS];
    ae_index shift[AE_LEVELS];
    AeTouch *touches; /* their arrays are the queue's. The block that is freed: it holds the inputs too */
    int touch_count;
    void *inputs;
    bool is_outdone; /* by a later entry that touches the same, so what follows that follows this too */
} Entry;

/* All the arrays are disjoint where one is written, and each box covers all the entries' uses. */
typedef struct AeQueued {
    Entry entries[MAX_QUEUED];
    AeArray arrays[MAX_QUEUED_ARRAYS];
    AeDimension boxes[MAX_QUEUED_ARRAYS][AE_LEVELS];
    Hull hulls[MAX_QUEUED_ARRAYS]; /* as addresses */
    int array_count;
    bool uncut[AE_LEVELS]; /* the slant would be too steep, so tiles span the level */
} Queued;

static inline ae_index ae_entry_first(const Entry *entry, int level)
{
    return entry->axes[level] < 0 ? 0 : entry->band.axes[entry->axes[level]].first;
}

static inline ae_index ae_entry_end(const Entry *entry, int level)
{
    return entry->axes[level] < 0 ? 1 : entry->band.axes[entry->axes[level]].end;
}

/* Turns a range of the queue's numbers along an axis into one of the loop's own counter. */
static inline void ae_to_own_counters(const Entry *entry, int axis, ae_index *first, ae_index *end)
{
    const Numbering *numbering = &entry->numberings[axis];
    ae_index length = *end - *first;
    *first = numbering->descends ? numbering->origin - *end + 1 : *first - numbering->origin;
    *end = *first + length;
}

/* orientation.c: sets the numberings of an entry whose arrays are the queue's. No scale is negative afterwards. */
void ae_orient(const Queued *queued, Entry *entry);

/* flat_touches.c: the array of one of the entry's touches. If it is flat but the queue knows its rows, the touch is
 * rewritten for those, and the result has `box` for its dimensions. */
AeArray ae_in_queued_terms(const Queued *queued, const AeArray *array, Entry *entry, AeTouch *touch, AeDimension *box);

/* slant.c: gives the entry after the first `count` the least shifts with which, on every level, none of its iterations
 * lies before one that it must follow. False, with nothing else changed, if tiles would then gain nothing. */
bool ae_slant(Queued *queued, int count, Entry *entry);

/* time_tiles.c */
void ae_run_queued(AeLaunch *launch, const Queued *queued, int count);

/* queue.c: whether the user asks for time tiles at any size. */
bool ae_always_tiles_time(void);
