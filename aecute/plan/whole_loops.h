/* For a target whose launches cost much: one stage for a whole loop of the control, in case its stages are tiny. */
#pragma once

#include "aecute/plan/plan.h"

/* Adds optional stages of rank 0. The `work` of each is that of one of the launches that it would save. Returns them.
 */
GPtrArray *add_whole_loops(Plan *plan);
