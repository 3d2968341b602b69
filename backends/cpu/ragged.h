/* Stages whose iterations differ in their work, as data decides. */
#pragma once

#include "backends/common/backend.h"

/* Declares those of the inputs that `stmt` reads. */
void print_inputs_of(StageSite *site, const Record *inputs, const Stmt *stmt);
/* Prints what weighs one iteration, if that can be said. Returns the last argument of ae_cpu_run_ragged, or NULL if
 * the stage is not ragged. */
const char *print_weight(StageSite *site, const Record *inputs);
