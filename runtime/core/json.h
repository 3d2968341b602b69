/* Writes JSON, whatever the program's locale. */
#pragma once

#include <aecute/core.h>

#include <stdio.h>

/* A byte that is no part of a UTF-8 character is taken for Latin-1. */
void ae_json_string(FILE *file, const char *text);
/* "[1, 2, 3]" */
void ae_json_integers(FILE *file, const ae_index *values, int count);

typedef void JsonWriter(FILE *file, const void *context);
/* A field of the kernel's entry in AECUTE_REPORT holds what `write` gave with the greatest `weight` so far. `field`
 * must last until exit. It does nothing unless launch->reporting. */
void ae_report_heaviest(AeLaunch *launch, const char *field, ae_index weight, JsonWriter *write, const void *context);
