/* One launch of a stage, as the files of the cpu runtime share it. */
#pragma once

#include "runtime/core/summed.h"
#include "runtime/core/timeline.h"

#include <aecute/cpu.h>

#include <omp.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const AeCpuStage *stage;
    AeTileFunction *function;
    const AeArray *arrays;
    const void *inputs;
    void *totals;
    AeWeight *weight; /* or NULL */
    AeTiling tiling;
    bool streaming, tracing;
    bool insists_on_threads; /* even on a busy machine */
} Job;

static inline void ae_run_tile(const Job *job, const ae_index *place, const void *inputs, void *totals)
{
    AeTile tile;
    ae_tiling_tile(&job->tiling, place, &tile);
    tile.streaming = job->streaming;
    ae_index begin = job->tracing ? ae_timeline_now() : 0;
    job->function(inputs, &tile, totals);
    if (job->tracing)
        ae_timeline_tile((Track){"Thread", omp_get_thread_num(), false}, job->tiling.band->rank, &tile, begin,
                         ae_timeline_now());
}

#define SUMMING(job)                                                                                 \
    (&(Summing){(job)->arrays, (job)->stage->array_count, (job)->stage->base_offsets, (job)->inputs, \
                (job)->stage->inputs_bytes})

/* For the instruction set in use. */
const AeCpuCode *ae_cpu_code(const AeCpuStage *stage);

/* Runs all the tiles on up to `threads` threads, and returns how many it had. Returns 0, having run none, if the tiles
 * cannot be shared out or memory is short. */
int ae_run_on_team(const Job *job, int threads);
