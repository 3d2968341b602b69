/* The launches that wait in a queue, as the files that slant and run them share them. */
#pragma once

#include "runtime/core/footprint.h"

#include <aecute/cpu_queue.h>

enum { MAX_QUEUED = 256, MAX_QUEUED_ARRAYS = 48 };

/* Iteration i on a level lies at i + shift in the space that is tiled. A level that the band lacks has one, i = 0. */
typedef struct {
    const AeCpuStage *stage;
    const AeCpuCode *code;
    AeBand band;
    int axes[AE_LEVELS];
    ae_index shift[AE_LEVELS];
    AeTouch *touches; /* their arrays are the queue's. The block that is freed: it holds the inputs too */
    int touch_count;
    void *inputs;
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

/* flat_touches.c: the array of one of the entry's touches. If it is flat but the queue knows its rows, the touch is
 * rewritten for those, and the result has `box` for its dimensions. */
AeArray ae_in_queued_terms(const Queued *queued, const AeArray *array, Entry *entry, AeTouch *touch, AeDimension *box);

/* slant.c: gives the entry after the first `count` the least shifts with which, on every level, none of its iterations
 * lies before one that it must follow. False, with nothing else changed, if tiles would then gain nothing. */
bool ae_slant(Queued *queued, int count, Entry *entry);

/* time_tiles.c */
void ae_run_queued(AeLaunch *launch, const Queued *queued, int count);
double ae_box_bytes(const AeArray *array);
/* Of a core's own cache. */
double ae_cache_bytes(void);
