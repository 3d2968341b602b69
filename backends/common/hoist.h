/* Takes the arithmetic of subscripts out of the loops in which it does not change. A native compiler would too, but a
 * PE is charged for what is printed. */
#pragma once

#include "aecute/ir/stmt.h"

void hoist_indices(Ir *ir, Stmt *block);
