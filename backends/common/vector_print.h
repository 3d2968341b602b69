/* Prints what vectorize_version returns as GNU C vectors, with the macros of <aecute/vector.h>. */
#pragma once

#include "backends/common/printer.h"
#include "backends/common/vector_unit.h"

void print_vector_code(Printer *printer, const VectorUnit *unit, const Stmt *code);
