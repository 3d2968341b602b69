/* A loop within the iteration may pass over regions that a whole line of PEs shares, as k does over a row of A and a
 * column of B. No PE need then hold them whole: the loop runs in *panels*, each multicast when its turn comes. */
#pragma once

#include "backends/common/views.h"

typedef struct {
    int origin;         /* of the loop */
    Expr *first, *end;  /* its bounds, from the stage's inputs */
    Stage *stage;       /* the stage with one more axis, which is the panel */
    GPtrArray *regions; /* for each of the stage's regions: the Region of a panel, or NULL if it is held whole */
} Panels;

/* NULL if the stage has no such loop. */
Panels *find_panels(Ir *ir, const Stage *stage, const GPtrArray *regions);
/* In place, in code that runs the loop once: has it wait for each panel. */
void run_in_panels(Ir *ir, const Panels *panels, const View *views, Stmt *tile);
/* Whether the launch has chosen panels, in PE code. */
Expr *expr_has_panels(Ir *ir, const Panels *panels);
