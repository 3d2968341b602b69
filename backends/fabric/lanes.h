/* Turns a nest of loops into vector operations on a block of lanes. */
#pragma once

#include "backends/common/backend.h"
#include "backends/fabric/nests.h"

/* In place; the accesses are to views already. Returns the most bytes of the PE's memory that the lanes take. */
Expr *run_as_lanes(const StageSite *site, const Nest *nest);
