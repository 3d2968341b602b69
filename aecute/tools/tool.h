/* What the commands share: the options that choose the generated code, their messages, and where they are installed. */
#pragma once

#include "backends/common/backend.h"

/* Prints "PROGRAM: error: ..." and returns false. */
bool tool_error(const char *format, ...) G_GNUC_PRINTF(1, 2);
void tool_print_version(void);
/* On stderr. A terminal shows only the latest, until it is ended. */
void tool_progress(const char *format, ...) G_GNUC_PRINTF(1, 2);
void tool_end_progress(void);
/* "1.23 ms", with three digits. */
const char *tool_duration(Ir *ir, double seconds);
/* "1,234,567" */
const char *tool_count(Ir *ir, double count);

/* The values of --target and --fp, or their defaults for NULL. They report a wrong value, and return NULL or false. */
const Backend *tool_backend(const char *target);
/* Those that go before the flags of the runtime's core, and then NULL. NULL if the runtime was not built. */
const char *const *tool_link_flags(const Backend *backend);
bool tool_float_mode(const char *name, FloatMode *mode);

/* In the order of --help. NULL ends them. */
const Backend *const *tool_backends(void);
/* Whether this build or installation has the target's runtime. */
bool tool_has_runtime(Ir *ir, const Backend *backend);

/* A path under the folder that holds the running command's bin/. */
const char *tool_path(Ir *ir, const char *relative);
/* Reports why not. */
bool tool_can_read(const char *path);
bool tool_is_same_file(const char *first, const char *second);
const char *tool_skip_byte_order_mark(const char *text);
/* To the standard output, at once. Reports a failure. */
bool tool_print(const char *text, size_t length);
