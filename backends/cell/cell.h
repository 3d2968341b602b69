/* The target `cell`: the SPEs of a Cell Broadband Engine. */
#pragma once

#include "backends/common/backend.h"

extern const Backend cell_backend;
