/* One launch of a stage, as the files of the cpu runtime share it. */
#pragma once

#include <aecute/cpu.h>

#include <stdbool.h>
#include <stddef.h>

/* Data that different threads write is kept this far apart. */
enum { CACHE_LINE = 128 };

typedef struct {
    const AeCpuStage *stage;
    AeTileFunction *function;
    const AeArray *arrays;
    const void *inputs;
    void *totals;
    AeTiling tiling;
} Job;

static inline size_t ae_whole_lines(size_t bytes)
{
    return (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

/* Runs all the tiles on up to `threads` threads, and returns how many it had. Returns 0, having run none, if the tiles
 * cannot be shared out or memory is short. */
int ae_run_on_team(const Job *job, int threads);
