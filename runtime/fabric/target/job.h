/* One launch of a generated stage, as the host sees it. The tiles that may run together form a wave; a wave runs in
 * passes, each of which gives every PE at most one tile. */
#pragma once

#include "device.h"
#include "host_memory.h"
#include "strips.h"

enum { NO_AXIS = -1 };

typedef struct {
    AeLaunch *launch;
    const AeFabricStage *stage;
    const AeArray *arrays;
    const void *inputs;
    void *totals;
    AeFabric *fabric;
    Pool *pool; /* for one pass */

    AeTiling tiling;
    Strips strips;
    AeTile whole;        /* the band, as one tile */
    int span_count;      /* of all the regions of a tile */
    bool inspects;       /* the boxes that data decides are too large unless it is read */
    AeSpan *inspected;   /* room for one tile's spans */
    size_t stream_bytes; /* of a PE's memory, for a tile that streams */
    bool streamed;       /* no tile's data can be held */
    int width, height;   /* of the PEs that it may use */
    int x_axis, y_axis;  /* the axes of the band that lie along the fabric's, or NO_AXIS */

    ae_index panel;    /* turns of the loop in one, or 0 if all regions are held whole */
    AeSpan panel_loop; /* all the turns */

    bool can_stream, stranded; /* a tile that no PE can hold has come up, and cannot stream */
    Stores stores;             /* logged if a PE may run out of memory after some tiles have stored their results */
} Job;

static inline bool job_has_failed(const Job *job)
{
    return job->stranded || ae_fabric_fault(job->fabric);
}

static inline const AeArray *region_array(const Job *job, int region)
{
    return &job->arrays[job->stage->regions[region].array];
}

/* tiles.c */
/* Fills in the job from `tiling` on. False if no PE can hold the local arrays of one iteration. */
bool ae_job_choose_tiles(Job *job, const AeBand *band);
/* Gives a tile's spans, clipped, with {0, -1} throughout for an empty region. Returns the bytes of a PE's memory that
 * are left if it holds the tile; negative if it cannot. */
double ae_job_regions(const Job *job, const AeTile *tile, AeSpan *spans);
/* The least room that the tiles at the corners and the middle of the band leave. A pass checks the others. */
double ae_job_probe(const Job *job, const AeTiling *tiling, AeSpan *spans);
void ae_job_count_tiles(Job *job);
double ae_tile_work(const AeTiling *tiling);
/* Along the `open` axes, until a tile has work enough to be worth a PE. */
void ae_grow_small_tiles(AeTiling *tiling, const bool *open);
/* How many PEs of the left edge can stream at once. */
int ae_job_streams(const Job *job);

/* waves.c */
void ae_job_run_waves(Job *job);

/* pass.c */
/* Tile i runs on PE (i % width, i / width), unless some must stream, which may reorder them. A fault stays in the
 * fabric. */
void ae_job_run_pass(Job *job, AeTile *tiles, int count, int width);
