/* A stage's accesses in the form of <aecute/cpu_queue.h>: which elements each iteration touches. */
#pragma once

#include "aecute/plan/plan.h"
#include "aecute/plan/reach.h"

enum { QUEUE_LEVELS = 5 };

typedef struct {
    const Array *array;
    bool writes;
    unsigned far; /* a bit for each dimension that follows its axis at a distance, as in `a[(h - 1) * w + x]` */
    int axes[QUEUE_LEVELS], scales[QUEUE_LEVELS]; /* of each dimension; the scale is 0 if it follows no axis */
    Reach reach[QUEUE_LEVELS];
} Touch;

typedef struct {
    GPtrArray *touches;
    int axes[QUEUE_LEVELS]; /* that walk each level, or -1 */
    bool is_local;          /* each iteration stays near its own place along the outermost level */
} Footprint;

/* Of some of the model's accesses, for a stage with a draft whose arrays have at most QUEUE_LEVELS dimensions. */
Footprint *footprint_of(Ir *ir, const Stage *stage, const GPtrArray *accesses);
