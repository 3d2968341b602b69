/* Fusion: one stage in place of consecutive ones that hand arrays on to each other.
 *
 * A tile of the fused stage runs each of them in turn, over its own box and the halo that the later ones need. What
 * they hand on lies in arrays that the tile declares. The fused stage is optional (plan.h), and the control runs the
 * separate stages if it has not run. */
#pragma once

#include "aecute/plan/plan.h"

typedef enum {
    FUSE_NOTHING,
    FUSE_POINTS,  /* only where the result is one nest, so that the stage has no `parts` */
    FUSE_TILES,   /* the back end runs `parts`, and tiles may be as small as it likes */
    FUSE_BORDERS, /* the same, and a recurrence computes the borders that loops fill for it (fills.h) */
    FUSE_CACHED,  /* as FUSE_TILES, on a processor with caches: rows of the tile's arrays are whole, aligned lines */
} FusionStyle;

/* Adds the fused stages, and those with private scratch (privates.h), to the plan's control and to the end of its
 * stages, and leaves remarks for explanations. */
void fuse_stages(Ir *ir, Plan *plan, FusionStyle style);

/* The tile of a stage that has parts declares scalars and arrays, whose sizes follow from the inputs and the tile's
 * bounds, and then has an `if` for each part. This is the body of that, which is the part's tile, in `tile` or in a
 * rewritten copy of it. */
Stmt *tile_of_part(const Stage *stage, const Stmt *tile, guint part);
/* For expr_substitute: the parts' tile bounds in terms of the stage's, as they are away from the borders. */
GHashTable *widest_parts(Ir *ir, const Stmt *tile);
