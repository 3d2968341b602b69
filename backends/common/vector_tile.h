/* Fits a tile's loops to a processor with vector registers. vector_print.h prints the result. */
#pragma once

#include "aecute/plan/plan.h"
#include "backends/common/vector_unit.h"

typedef struct {
    Stmt *code;
    int lanes;               /* the most that any loop has; 1 if all are scalar */
    int multiples[MAX_AXES]; /* of which a tile's extents should be, for whole blocks */
    int largest[MAX_AXES];   /* that they should be, so that what all rows share stays in the cache; or 0 */
    GPtrArray *notes;        /* char *: sentences on how each loop runs, or why none has lanes */
    bool beats_source;       /* though it has no lanes and no blocks */
} VectorTile;

/* `streaming` is a bool that is true if the stage's results should bypass the cache. */
VectorTile vectorize_version(Ir *ir, const Stage *stage, const Version *version, const VectorUnit *unit,
                             Expr *streaming);
/* For Costs.definitions. */
GHashTable *stage_definitions(Ir *ir, const Stage *stage);
