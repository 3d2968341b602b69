/* AECUTE_TRACE: a timeline that Perfetto opens. Times are in nanoseconds. Any thread may call these, and they do
 * nothing unless a trace is wanted. */
#pragma once

#include "runtime/core/json.h"

#include <stdbool.h>

/* A row of the timeline, such as "SPE 3". */
typedef struct {
    const char *kind;
    int number;
    bool is_modelled; /* its time is */
} Track;

/* Whether events are being kept. */
bool ae_timeline_is_open(void);
/* Measured time. */
ae_index ae_timeline_now(void);

/* "work" and "stall" are names that aecute-compare knows. Spans of one track nest or lie apart. */
void ae_timeline_span(Track track, const char *name, ae_index begin, ae_index end);
/* The span in which a tile of a band of this rank ran. */
void ae_timeline_tile(Track track, int rank, const AeTile *tile, ae_index begin, ae_index end);
/* Transfers may overlap each other. */
void ae_timeline_transfer(Track track, const char *name, ae_index begin, ae_index end, ae_index bytes, int elements);

/* An instant, whose arguments are the object that `write` gives. It is always kept, and `room` more events after it. */
void ae_timeline_mark(const char *name, JsonWriter *write, const void *context, int room);
