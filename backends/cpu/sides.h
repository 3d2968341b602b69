/* One loop often sets opposite borders of a grid. No tile holds both, so each *side* is queued by itself. */
#pragma once

#include "backends/cpu/touches.h"

typedef struct {
    Variable *chosen;      /* an input of the stage: its tiles run the sides whose bits are set, at first all */
    GPtrArray *footprints; /* Footprint, for each side */
} Sides;

/* Makes each statement of a parallel iteration a side. NULL, with the stage unchanged, if they hand values on. */
Sides *split_into_sides(Ir *ir, Stage *stage);
