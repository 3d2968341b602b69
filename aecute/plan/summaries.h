/* What one iteration of a stage's outermost loop may use of an array, whatever the data within that iteration. */
#pragma once

#include "aecute/plan/draft.h"

typedef struct {
    const Variable *counter; /* of that loop */
    Stmt *stretch;           /* stretches the array's box; it stands at the top of the loop's body */
    bool exists;             /* the iteration's regions say so */
} Summary;

/* Measures, in the setup, the arrays of unknown extent whose inspector would be dear or impossible. */
void summarise_arrays(Draft *draft, const Stage *stage);
