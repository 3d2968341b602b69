/* The launch of one stage, in the kernel's function. */
#pragma once

#include "backends/common/descriptors.h"

/* Guards, tiles and fallback. If the C text `precondition` is given and false, only the original runs. */
void print_launch(StageSite *site, const Backend *backend, const char *precondition);
/* Whether the overlap test may fail for a box that is larger than what the stage uses. */
bool has_loose_guard(const Stage *stage);
/* The stage as the source has it, in a scope of its own. */
void print_original(StageSite *site);
/* For a site whose stage is the plan's probe: declares its bool and sets it. */
void print_probe(StageSite *site, const Backend *backend);
/* Prints `stmt`, with each requirement that fails jumping to `label`, which is a fallback unless the code is
 * `optional`. Returns whether there is any. */
bool print_requirements(Printer *printer, const Stmt *stmt, const char *label, bool optional);

/* For AECUTE_VERIFY. The first goes before the tiles and runs the original; the second takes what that returned. */
GHashTable *print_expected_results(StageSite *site);
void print_comparison(StageSite *site, GHashTable *expected);
