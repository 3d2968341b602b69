/* What it takes to simulate a generated stencil that uses every PE of a fabric. */
#ifndef BENCH_STENCIL_ROWS_H
#define BENCH_STENCIL_ROWS_H

#include "tests/bench/table.h"

Table *stencil_table(void);
void add_stencil_row(Table *table, int width, int height);

#endif
