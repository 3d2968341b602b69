/* What the PPE tells the SPEs about one launch. It has the same layout whatever the size of a pointer. */
#pragma once

#include <aecute/cell.h>

#include <stdbool.h>
#include <stdint.h>

enum { QUADWORD = 16, ARENA_BYTES = AE_LOCAL_STORE - AE_SPE_CODE - AE_SPE_STACK };

/* A word in the first SPE's mailbox is the number of jobs to run, or else ORDER_END. That SPE starts the others on each
 * job by signal 2, with the job's position counted from 1, and there collects a bit from each when it is done. */
enum { QUEUED_JOBS = 64, ORDER_END = QUEUED_JOBS + 1 };

/* In a pipeline signal 2 also has a bit for each slot that the next SPE has emptied of edges. */
enum { EDGE_SLOTS = 2, FIRST_SLOT_BIT = AE_CELL_SPES };

/* Beside AE_USE_READ and the like. */
enum {
    USE_LATE = 1 << 16,   /* an earlier tile may store to it, so it cannot be fetched ahead */
    USE_KEPT = 1 << 17,   /* what a tile shares with the one before it on its SPE stays in the local store */
    USE_UNSURE = 1 << 18, /* a box that reaches beyond the bytes that certainly exist is not fetched */
    USE_PADDED = 1 << 19, /* long double, whose stores may leave some bytes alone */
};

typedef struct {
    int32_t bytes, elements;
} BatchSize;

typedef struct {
    ae_address bases[AE_CELL_SPES]; /* the same for all, unless each sums into a copy */
    ae_index offset;
    ae_index existing_first, existing_end; /* from the base, or from the table: bytes that certainly exist */
    ae_address table;                      /* where the address of row 0 lies; 0 if the array has no table */
    ae_index table_stride;
    AeDimension dimensions[AE_MAX_RANK];
    int32_t rank, bytes, use;
    int32_t capacity; /* of its view, in elements; 0 if it cannot hold a tile's box */
    int32_t members;  /* how many regions, from this one on, travel together; 0 if it travels with an earlier one */
    int32_t bounds;   /* the position of its first dimension among those that `access` gives */
    int32_t window;   /* with no capacity: the elements of a view that slides within a tile; 0 leaves it to the cache */
    BatchSize window_gets;
    int32_t unused;
} JobRegion;

/* Tiles are numbered along `order`, and cut into chunks, which the SPEs take in turn unless they are dealt. */
typedef struct {
    ae_index first[AE_MAX_AXES], end[AE_MAX_AXES], size[AE_MAX_AXES], count[AE_MAX_AXES];
    ae_index tiles, chunks;
    /* If not 0, a tile waits for its like in the chunk before, unless its chunk's number is a multiple of this. */
    ae_index pipeline;
    int32_t order[AE_MAX_AXES]; /* the axes, slowest first */
    int32_t rank, workers;
} Schedule;

static inline ae_index chunk_start(const Schedule *schedule, ae_index chunk)
{
    return chunk * (schedule->tiles / schedule->chunks) + ae_min(chunk, schedule->tiles % schedule->chunks);
}

enum { MOST_DEALT = 192 };

typedef struct {
    _Alignas(AE_CELL_LINE) Schedule schedule;
    ae_address signals[AE_CELL_SPES][2], local_stores[AE_CELL_SPES];
    /* The regions, the inputs and the totals, each a whole number of quadwords; then each SPE's partials. */
    ae_address payload;
    ae_address scratch; /* SCRATCH_BYTES for each SPE */
    int32_t stage, spes;
    int32_t region_count, bounds_count, inputs_bytes, totals_bytes;
    int16_t pointer_bytes, strip_turns;
    uint16_t is_ordered; /* a tile may use what an earlier one stored */
    uint16_t is_dealt;
    int32_t cache_sets, local_bytes;
    BatchSize gets, puts;
    uint8_t owners[MOST_DEALT]; /* of each chunk, if they are dealt */
} Job;

_Static_assert(sizeof(JobRegion) == 432 && sizeof(Schedule) == 176 && sizeof(Job) == 640, "the same on every machine");

/* A smaller window serves only tests. */
enum { LEAST_WINDOW_ELEMENTS = 64 };

enum { SCRATCH_BYTES = 64 << 20 };

/* An SPE's argument is the address of this. */
typedef struct {
    _Alignas(QUADWORD) ae_address jobs;
    ae_index number;
} Seat;

/* What an SPE needs beside the data, in bytes of its local store. */
enum {
    GET_ELEMENT_BYTES = 56,
    PUT_ELEMENT_BYTES = 12,
    CACHE_WAYS = 4,
    CACHE_SET_BYTES = CACHE_WAYS * (AE_CELL_LINE + 48),
    REGION_STATE_BYTES = 256,
    WINDOW_STATE_BYTES = 640,
    BOX_TABLES = 5,
    FIXED_BYTES = 2048,
};

/* What the runtime's own steps cost an SPE, in cycles: estimates, since they have never been compiled for one. */
enum {
    TILE_CYCLES = 200,
    REGION_CYCLES = 50,
    RUN_CYCLES = 40,
    PIECE_CYCLES = 8,
    COPY_CYCLES = 3, /* a load, a shuffle and a store, for each quadword */
    TRIM_CYCLES = 10,
    VIEW_CYCLES = 2,
    WINDOW_CYCLES = 3, /* for each dimension, to see that a window holds a box */
    MOVE_CYCLES = 100, /* to decide where a window goes */
    HIT_CYCLES = 10,
    MISS_CYCLES = AE_SPU_MISPREDICTION + 30,
};

static inline ae_index round_up(ae_index bytes, ae_index unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static inline ae_index regions_bytes(const Job *job)
{
    return round_up(job->region_count * (ae_index)sizeof(JobRegion), QUADWORD);
}

/* Up to the partials. */
static inline ae_index payload_bytes(const Job *job)
{
    return regions_bytes(job) + job->inputs_bytes + job->totals_bytes;
}

static inline bool needs_mark_bytes(const JobRegion *region)
{
    return region->use & (region->window ? AE_USE_WRITTEN : AE_USE_MARKED | AE_USE_LOOP_MARKS);
}

/* Whether they say what to put. */
static inline bool has_marks(const JobRegion *region)
{
    return region->use & (region->window ? AE_USE_WRITTEN : AE_USE_MARKED);
}
