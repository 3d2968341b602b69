/* Periodic subscripts. At the border of a torus, the box around a[(x + 1) % n] is the whole array. Counted by x alone,
 * the elements are a small box again and lie in a row; only whoever fetches them need know where they really are. It
 * names no target. */
#pragma once

#include "aecute/plan/regions.h"

typedef struct {
    const Stage *stage; /* the same, or a copy with one version, which uses the regions' own indices */
    GPtrArray *regions; /* of that; some may have `actual` indices */
} Unwrapped;

/* Only arrays that the stage leaves alone are unwrapped. */
Unwrapped *unwrap_stage(Ir *ir, const Stage *stage);
