/* The arrays that a fused tile declares for what its parts hand on. Each covers the tile's box and its halo. */
#pragma once

#include "aecute/plan/pipeline.h"

typedef struct {
    const Stage *stage;
    FusionStyle style;
    GHashTable *merged; /* the stage's Array for each of the members' */
    GPtrArray *list;
    Stmt *declarations;
} Buffers;

void add_buffer(Buffers *buffers, const Flow *flow);
/* In place: each access to a member's array becomes one to its buffer, or to the stage's array. */
void redirect_to_buffers(const Buffers *buffers, Stmt *code);
