/* What tiles of some size would take of a local store, and what moving their data would cost. */
#pragma once

#include "ppe.h"

#include <math.h>

typedef struct {
    double bytes, elements;
} Traffic;

typedef struct {
    ae_index sizes[AE_MAX_AXES];
    int walk;
    double views, locals; /* bytes */
    Traffic gets, puts;   /* of one tile */
    double cycles;        /* that moving data costs the SPEs, over all tiles */
    bool keeps;
} Estimate;

typedef struct {
    const Launch *launch;
    AeBounds *boxes, *earlier; /* of a sample tile, and of the one before it on its SPE */
    double *volumes;           /* the largest of each region */
    bool has_locals;           /* in the local store */
    double fixed_locals;       /* the bytes that one iteration needs, and that larger tiles therefore do not save */
} Estimator;

/* Leaves the job with this schedule, and the estimator with its volumes. */
Estimate ae_estimate(const Estimator *estimator, const ae_index *sizes, int walk);
/* The same, along whichever axis costs the least. */
Estimate ae_estimate_best_walk(const Estimator *estimator, const ae_index *sizes);
/* Of one region, in the last estimate. */
double ae_view_bytes(const Estimator *estimator, int region);

static inline void raise_traffic(Traffic *most, Traffic traffic)
{
    *most = (Traffic){fmax(most->bytes, traffic.bytes), fmax(most->elements, traffic.elements)};
}
