/* The annotations that a loop nest could be given. */
#pragma once

#include "aecute/model/model.h"

/* The regions of one array. */
typedef struct {
    const char *array;
    bool writes;
    const char *text; /* "a[i][k], a[k][j]" */
} Enclosure;

typedef struct {
    int count;
    const int *loops; /* the origins of nested loops, outermost first; the last one's body takes the annotations */

    /* Filled in; texts of arguments, in the user's names. `counters` is NULL if the loops could not be modelled. */
    const char *counters;  /* "y, x" */
    GPtrArray *afters;     /* "y - 1, x": with none the iterations are independent; NULL if they cannot be listed */
    GPtrArray *enclosures; /* Enclosure */
} Inference;

/* For each Inference in the list. `body` is a kernel's, simplified. With `for_source`, an array is left out unless its
 * regions can be written with the names that are in scope. */
void infer_annotations(isl_ctx *isl, Ir *ir, const Stmt *body, const GPtrArray *assumptions,
                       const GPtrArray *inferences, bool for_source);
