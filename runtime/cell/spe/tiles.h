/* An SPE's share of a launch. */
#pragma once

#include "spe.h"

/* Leaves the merged partials of its tiles in `results`, and all that they stored in main memory. */
void ae_run_tiles(AeSpe *spe, void *results, void *partials);
