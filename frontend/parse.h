/* Runs libclang on the user's file. */
#pragma once

#include "aecute/ir/kernel.h"

#include <clang-c/Index.h>

/* Of statements and expressions, anywhere in a file. */
enum { MAX_FILE_NESTING = 10000 };

/* Reads the file's `text` if it has one already, else its `path`. NULL after reporting errors: a faulty statement may
 * vanish from clang's tree. The arena owns the result. */
CXTranslationUnit parse_file(Ir *ir, const SourceFile *file, char *const *compiler_flags, const char *include_directory,
                             Diagnostics *diagnostics);

/* Disposes of `string` and keeps its text. */
const char *keep_string(CXString string);
/* Within a macro's arguments this is where the user wrote it; within its body, where the macro is used. */
Position position_of(CXSourceLocation location);
