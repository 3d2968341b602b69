/* Lowers the vectoriser's code to a PE's vector operations. A varying value is a block of lanes in the PE's memory. */
#pragma once

#include "backends/common/vector.h"
#include "backends/fabric/dialect.h"

typedef struct {
    GHashTable *homes; /* for some varying variables, the block (a Variable) that the caller has allocated */
    bool contracts;    /* a product may be added to something without being rounded first */
} BlockPlan;

/* Appends to `into` the allocation of the blocks, and `code`. The lanes have one or two axes. Returns the bytes that
 * each lane takes. */
int64_t lower_to_blocks(Stmt *into, const Block *block, const Lanes *lanes, const Stmt *code, const BlockPlan *plan);
/* Appends the allocation of an element for each lane, to each of the pointers. Returns the same. */
int64_t allocate_blocks(Stmt *into, const Block *block, const GPtrArray *variables);
