/* Writes the generator's files, all or none. */
#pragma once

#include "backends/common/backend.h"

/* Whether `output` may be written, which it may not if it is the file `input`. Reports why not. */
bool output_is_allowed(const char *output, const char *input);
/* Writes the host file to `output` ("-" is the standard output) and each DeviceFile beside it. Reports a failure, and
 * then leaves the existing files as they were. */
bool output_write(const char *output, const char *input, const GString *host_text, const GPtrArray *device_files);
