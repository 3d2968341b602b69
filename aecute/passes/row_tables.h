/* Short local tables of pointers, such as `float *rows[3] = {one, two, three}`. */
#pragma once

#include "aecute/ir/stmt.h"

/* Turns `rows[i]` into a choice among `rows[0]`, `rows[1]` and so on, so that the table can become scalars and it is
 * known where each pointer leads. */
void choose_among_rows(Ir *ir, Stmt *block);
