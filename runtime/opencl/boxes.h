/* Where the arrays of a launch lie in the host's memory. An array without a table counts as one row. */
#pragma once

#include "runtime/opencl/runs.h"

#include <aecute/opencl.h>

typedef struct {
    const AeClStage *stage;
    const AeArray *arrays;
    const ae_index *regions; /* as for ae_cl_run */
} Footprints;

ae_index ae_row_count(const AeArray *array);
/* Of the row that many after the box's first; 0 for one that is absent. */
ae_index ae_row_address(const AeArray *array, ae_index row);
/* False if it is absent, empty or too large. */
bool ae_used_hull(const AeArray *array, Hull *hull);
/* Appends `hull`, relative to each of its rows. */
void ae_append_rows(Runs *runs, const AeArray *array, Hull hull);
/* The bytes that the stage may use of an array, or only those that it may store to. If `*overwritten` they are exactly
 * what is stored; else they cover its regions. */
Runs ae_used_runs(const Footprints *all, int index, bool stored_only, bool *overwritten);
