/* Runs the tiles of a stage on the host's threads. Like core.h, it includes no header of the C library. */
#ifndef AECUTE_CPU_H
#define AECUTE_CPU_H

#include <aecute/core.h>

/* AE_CPU_AVX2 includes FMA, BMI and BMI2. AE_CPU_AVX512 adds the F, BW, DQ and VL extensions. */
typedef enum { AE_CPU_BASELINE, AE_CPU_AVX2, AE_CPU_AVX512, AE_CPU_LEVELS } AeCpuLevel;

/* Starts partials, runs a tile that is not empty, and merges them into `totals`, which no other thread is using. */
typedef void AeTileFunction(const void *inputs, const AeTile *tile, void *totals);

/* A stage's code for one instruction set. */
typedef struct {
    AeTileFunction *tile; /* NULL leaves the work to the level below */
    int lanes;            /* about how many times faster than scalar code it is; threads must pay for themselves */
    AeTileShape shape;
    _Bool crosses[2]; /* of a band of two axes: the inner one, if it walks across the rows of an array */
} AeCpuCode;

typedef struct {
    const AeCpuCode *code; /* one for each level */
    int inputs_bytes, totals_bytes;
    /* NULL if the stage has no totals. `clear` sets them to the identity of `merge`. */
    void (*clear)(const void *inputs, void *totals);
    void (*merge)(const void *inputs, void *totals, const void *partials);
    int array_count;
    /* For each array that is summed, the offset of its base in the inputs, or -1 if it has none; NULL if none is. */
    const int *base_offsets;
} AeCpuStage;

/* Whether the environment asks for tiles, threads, a trace or verification, whatever they cost. */
_Bool ae_cpu_needs_tiles(const AeLaunch *launch);
/* Whether tiles of plain scalar code are of any use. On one thread they would only add their guard to the source's
 * time. */
_Bool ae_cpu_wants_tiles(const AeLaunch *launch);
/* Whether a launch over these arrays leaves them in the cache for the next. Never while tiles are under test. */
_Bool ae_cpu_stays_cached(const AeLaunch *launch, const AeArray *arrays, int count);
/* Whether a stage of one tile should stand in for a loop of launches, each of which has the band's work. */
_Bool ae_cpu_keeps_whole(const AeCpuStage *stage, const AeBand *band);
void ae_cpu_run(AeLaunch *launch, const AeCpuStage *stage, const AeBand *band, const AeArray *arrays,
                const void *inputs, void *totals);

/* The work of one iteration of a band of one axis, in the units of AeBand.work. */
typedef double AeWeight(const void *inputs, ae_index counter);
/* The same as ae_cpu_run where data decides that work: the heaviest iterations start first. With no `weight`, the first
 * few are timed to see whether threads pay; the stage must then have no totals and sum no array. */
void ae_cpu_run_ragged(AeLaunch *launch, const AeCpuStage *stage, const AeBand *band, const AeArray *arrays,
                       const void *inputs, void *totals, AeWeight *weight);

#endif
