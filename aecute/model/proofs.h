/* Holds a kernel's annotations against its code. */
#pragma once

#include "aecute/model/model.h"
#include "aecute/model/spaces.h"

/* Reports the claims that are false, notes in each space what became of the others, and adds to `body` the run-time
 * checks of the regions and shapes that cannot be proved. Returns the Findings about shapes. */
GPtrArray *prove_annotations(isl_ctx *isl, Ir *ir, Stmt *body, const GPtrArray *spaces, const GPtrArray *assumptions,
                             Diagnostics *diagnostics);
