/* A vector as wide as a cache line mostly straddles two, and then takes twice as long to load. So the loads of a window
 * along a row are made by shuffling a few of them. */
#pragma once

#include "backends/common/vector_unit.h"

/* In place, on vector code whose loads have variables. It changes nothing for units with narrower vectors. */
void shift_loads(Ir *ir, const VectorUnit *unit, Stmt *code);
