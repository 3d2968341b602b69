/* Writes a command's files, all or none. */
#pragma once

#include "aecute/ir/arena.h"

typedef struct {
    const char *path; /* "-" is the standard output */
    const char *text;
    size_t length;
} Output;

/* Whether `output` may be written, which it may not if it is the file `input`. Reports why not. */
bool output_is_allowed(const char *output, const char *input);
/* A device or a pipe. */
bool output_is_stream(const char *path);
void output_add(Ir *ir, GPtrArray *outputs, const char *path, const char *text);
/* Writes each Output. Reports a failure, and then leaves the existing files as they were. */
bool output_write(const GPtrArray *outputs);
