/* Resident arrays are cut into blocks, and whoever owns a block does all the storing to it. Some ordinary loops do not
 * suit that as they stand, and are drafted again:
 *
 *     a loop over all of a flat array, which another stage takes as rows, becomes a nest over those rows;
 *     a loop that sets several borders becomes one for each, its *parts*;
 *     and a border's subscripts are split at the constant pitch that another stage has shown. */
#pragma once

#include "aecute/plan/plan.h"

typedef struct {
    GHashTable *replacements; /* Stage to the control that stands for it, or to NULL */
    /* The set of the parts that do what their loop does only if no region of theirs stores an element that another
     * uses. They have their loop's number. */
    GHashTable *parts;
} Reshaper;

/* How many parts a loop with this body has, one for each statement but the declarations: 1 if they hand on scalars. */
guint count_parts(Ir *ir, const Stmt *body);

/* In place. `code` is a copy of some of the plan's control. */
void reshape_stages(const Plan *plan, Stmt *code, const Reshaper *reshaper);
