/* Changes to a file's text, and the unified patch that makes them. */
#pragma once

#include "aecute/ir/kernel.h"

/* Replaces some bytes, or none. Edits do not overlap; those at one place are made in the order of their list. */
typedef struct {
    size_t begin, end;
    const char *text;
} Edit;

/* Both sort the list. The caller frees the result. */
GString *text_with_edits(const SourceFile *file, GPtrArray *edits);
GString *patch_for_edits(const SourceFile *file, GPtrArray *edits);

/* The offsets of the first byte of the line that holds `offset`, and of the next line or the end of the file. */
size_t line_begin(const SourceFile *file, size_t offset);
size_t line_end(const SourceFile *file, size_t offset);
