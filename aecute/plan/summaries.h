/* What one iteration of a stage's outermost loop may use of an array, whatever the data within that iteration. */
#pragma once

#include "aecute/plan/draft.h"

typedef struct {
    const Variable *counter; /* of that loop */
    Stmt *stretch;           /* stretches the array's box; it stands at the top of the loop's body */
    bool exists;             /* the iteration's regions say so */
} Summary;

/* Measures, in the setup, the arrays of unknown extent whose inspector would be dear or impossible. Then appends the
 * requirements that go with `draft->sliced`. */
void summarise_arrays(Draft *draft, const Stage *stage);

/* A promise of independence says nothing of a read and a later iteration's write. But where each iteration of the
 * outermost loop keeps to a slice of the array, it is enough to test that the slices are apart. */
bool keeps_to_slices(const Draft *draft, const Loop *loop, const Array *array);
