/* The target `cpu`: tiles on the host's threads. */
#pragma once

#include "backends/common/backend.h"

extern const Backend cpu_backend;
