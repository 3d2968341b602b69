/* Calls of ae_cpu_enqueue, for where a stage is run and ae_inputs is declared. */
#pragma once

#include "backends/common/backend.h"
#include "backends/cpu/sides.h"

void print_enqueue(StageSite *site, const Footprint *footprint);
/* One for each side. */
void print_sides(StageSite *site, const Sides *sides, const Record *inputs);
