/* Errors in the user's file, collected so that all of them are reported together, in clang's manner. */
#pragma once

#include "aecute/ir/arena.h"

#include <stdio.h>

/* Lines and columns count from 1, columns in bytes. `file` is NULL for what the generator made up. */
typedef struct {
    const char *file;
    int line, column;
} Position;

typedef struct Diagnostics Diagnostics;

Diagnostics *diagnostics_new(Ir *ir);
/* An error that repeats an earlier one, as in a helper inlined twice, is dropped with its notes. */
void diagnostics_error(Diagnostics *diagnostics, Position at, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Belongs to the error before it. */
void diagnostics_note(Diagnostics *diagnostics, Position at, const char *format, ...) G_GNUC_PRINTF(3, 4);
int diagnostics_count(const Diagnostics *diagnostics);
/* In source order, each with its line and a caret. */
void diagnostics_print(const Diagnostics *diagnostics, FILE *stream);
