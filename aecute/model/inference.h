/* The annotations that a loop nest could be given. */
#pragma once

#include "aecute/model/model.h"

typedef struct {
    int count;
    const int *loops; /* the origins of perfectly nested loops; the last one's body takes the annotations */

    /* Filled in; texts of arguments, in the user's names. `counters` is NULL if the loops could not be modelled. */
    const char *counters;      /* "y, x" */
    bool precedence_known;     /* the flow of values is all in `afters`; with none, the iterations are independent */
    GPtrArray *afters;         /* "y - 1, x" */
    GPtrArray *reads, *writes; /* a region for each array */
} Inference;

/* For each Inference in the list. `body` is a kernel's, simplified. */
void infer_annotations(isl_ctx *isl, Ir *ir, const Stmt *body, const GPtrArray *assumptions,
                       const GPtrArray *inferences);
/* The same as statements: "AE_SPACE(y, x);" and so on. */
GPtrArray *inference_lines(Ir *ir, const Inference *inference);
