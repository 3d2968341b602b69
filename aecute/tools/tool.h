/* What the commands share: the options that choose the generated code, their messages, and where they are installed. */
#pragma once

#include "backends/common/backend.h"

/* Prints "PROGRAM: error: ..." and returns false. */
bool tool_error(const char *format, ...) G_GNUC_PRINTF(1, 2);
void tool_print_version(void);

/* The values of --target and --fp, or their defaults for NULL. They report a wrong value, and return NULL or false. */
const Backend *tool_backend(const char *target);
bool tool_float_mode(const char *name, FloatMode *mode);

/* A path under the folder that holds the running command's bin/. The caller frees it. */
char *tool_path(const char *relative);
