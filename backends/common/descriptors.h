/* How a launch describes its stage to the runtime: ae_arrays and ae_band. */
#pragma once

#include "backends/common/backend.h"

/* These declare them. */
void print_arrays(StageSite *site, bool after_inspection);
void print_band(StageSite *site);
/* Both, as the setup leaves them. */
void print_arrays_and_band(StageSite *site);
/* Brings ae_arrays up to date after the inspector has run. */
void print_narrowed_boxes(StageSite *site);

/* Whether the inspector makes the array's box exact. */
bool is_inspected(const Stage *stage, const Array *array);
/* The AeKind of a type. */
const char *c_kind(const Type *type);
