/* The target `fabric`: a tile on each PE of the simulated mesh. */
#pragma once

#include "backends/common/backend.h"

extern const Backend fabric_backend;
