/* Rewrites subscripts and loop bounds as 64-bit sums over the canonical counters. */
#pragma once

#include "aecute/ir/stmt.h"

typedef struct {
    bool may_require;          /* unsigned arithmetic is opened too, after a requirement that it does not wrap */
    bool loads_fixed;          /* a load that the block leaves alone counts as a fixed value, as in a pitch `img->w` */
    const GPtrArray *counters; /* of loops around the block: `k * n` is row k, not row n */
    const GPtrArray *whole;    /* origins of accesses to the arrays whose subscripts must stay in one piece */
    GHashTable *wrapping;      /* interned reasons of the requirements that must not be made; may be NULL */
} IndexRules;

void widen_indices(Ir *ir, Stmt *block, const IndexRules *rules);

/* Takes widened flat subscripts apart: `a[y * w + x]` gets subscripts y, of pitch w, and x. Two places whose subscripts
 * differ are then distinct only while rows stay within their pitch. Returns a table from each new shape to the old. */
GHashTable *split_subscripts(Ir *ir, Stmt *block, const IndexRules *rules);
