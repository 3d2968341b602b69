/* The front end: from an annotated C file to the IR of its kernels. */
#pragma once

#include "aecute/ir/kernel.h"

/* `compiler_flags` is NULL-terminated, as the user gave them to cc; those that change what the source means are used.
 * `include_directory` holds aecute.h. Returns NULL if the file cannot be read or parsed. A kernel that is refused is
 * reported and left out of the list, so that all the errors of a file come together. */
SourceFile *frontend_read(Ir *ir, const char *path, char *const *compiler_flags, const char *include_directory,
                          Diagnostics *diagnostics);
/* The same as if the file held `text`, unless that is NULL. */
SourceFile *frontend_read_text(Ir *ir, const char *path, const GString *text, char *const *compiler_flags,
                               const char *include_directory, Diagnostics *diagnostics);
