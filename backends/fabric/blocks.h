/* Lowers the vectoriser's code to a PE's vector operations. A varying value is a block of lanes in the PE's memory. */
#pragma once

#include "backends/common/vector.h"
#include "backends/fabric/dialect.h"

/* Appends to `into` the allocation of the blocks, `code`, and then `afterwards` for each lane in turn: scalar code,
 * which may use VECTOR_LANE. The lanes have one or two axes. Returns the bytes that each lane takes. */
int64_t lower_to_blocks(Stmt *into, const Block *block, const Lanes *lanes, const Stmt *code, const Stmt *afterwards);
