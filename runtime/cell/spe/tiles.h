/* An SPE's share of a launch. */
#pragma once

#include "spe.h"

/* The source of a signal lies as its register does: in the last word of a quadword. */
typedef struct {
    _Alignas(QUADWORD) uint32_t unused[3];
    uint32_t value;
} SignalWord;

/* Leaves the merged partials of its tiles in `results`, and all that they stored in main memory. */
void ae_run_tiles(AeSpe *spe, void *results, void *partials);
