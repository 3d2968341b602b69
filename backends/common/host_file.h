/* The host file, which replaces the user's in a build: the generated code, then the user's text. */
#pragma once

#include "backends/common/backend.h"

typedef struct {
    const Backend *backend;
    FloatMode float_mode;
    bool surveys;      /* see survey.h */
    const char *stem;  /* see StageSite */
    GPtrArray *macros; /* char *: those that the command line defines, which must not touch the generated code */
    /* The absolute folder of the source, if the host file lies elsewhere and its includes must be redirected. */
    const char *source_directory;
    GPtrArray *device_files; /* receives DeviceFile */
} HostOptions;

/* `plans` has the Plan of each of the file's kernels. The caller frees the text. */
GString *host_file_text(Ir *ir, const SourceFile *source, const GPtrArray *plans, const HostOptions *options);
