/* The functions that run one tile of a stage on the host's processor. */
#pragma once

#include "backends/common/backend.h"

/* What a tile function is given; see AeTileFunction in <aecute/cpu.h>. */
typedef struct {
    const Record *inputs; /* stage->inputs */
    const Record *totals; /* reductions->totals */
    const char *weight;   /* from print_weight */
} TileRecords;

/* Prints the stage's tile functions, and `static const AeCpuCode NAME[AE_CPU_LEVELS]`, which lists them with the shape
 * of tile that each prefers. Returns NAME. */
const char *print_tile_functions(StageSite *site, const TileRecords *records);

/* Sentences, in the user's names, on how the loops of a stage that has no obstacle are vectorised, or why not. */
GPtrArray *explain_tile_functions(Ir *ir, const Stage *stage);
/* In place: takes parallel loops out of those that run in order within a tile. Returns whether it found any. */
bool free_loops(Ir *ir, const Stage *stage, Stmt *tile);
