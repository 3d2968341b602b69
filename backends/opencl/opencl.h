/* The target `opencl`. */
#pragma once

#include "backends/common/backend.h"

extern const Backend opencl_backend;
