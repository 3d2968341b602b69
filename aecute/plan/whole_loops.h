/* One stage for a whole loop of the control, in case its stages are tiny. */
#pragma once

#include "aecute/plan/plan.h"

typedef enum {
    WHOLE_ANY,  /* for a target whose launches cost much */
    WHOLE_ROWS, /* only the outermost loops, and only if each of their stages is a single loop */
} WholeLoops;

/* Adds optional stages of rank 0. The `work` of each is that of one of the launches that it would save. Returns them.
 */
GPtrArray *add_whole_loops(Plan *plan, WholeLoops which);
