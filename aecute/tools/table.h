/* A comparison as a table. */
#pragma once

#include "aecute/ir/arena.h"
#include "aecute/tools/json.h"

/* Lists of texts: the headings, then a row for each kernel and target. The caller releases it. */
json_t *table_rows(Ir *ir, const json_t *comparison);
/* The sentence that ends the table. */
const char *table_verdict(Ir *ir, const json_t *comparison);
/* For a terminal: the rows aligned, the targets' notes, and the verdict. */
const char *table_text(Ir *ir, const json_t *comparison);
