/* A tile whose intermediate results do not fit beside its regions runs in strips, one after another. */
#pragma once

#include "mesh.h"

typedef struct {
    int axis;
    ae_index length; /* 0 if the tile runs whole */
} Strips;

/* The first strip. */
static inline AeTile strip_of(AeTile tile, Strips strips)
{
    if (strips.length)
        tile.end[strips.axis] = ae_min(tile.end[strips.axis], tile.first[strips.axis] + strips.length);
    return tile;
}

/* What a tile's code allocates. The stage's regions have so many dimensions in all. */
double ae_allocated_by(const AeFabricStage *stage, const void *inputs, int span_count, const AeTile *tile);
/* Cuts the outermost axis that can make a strip allocate no more than `room`, if need be. False if none can. */
bool ae_choose_strips(const AeFabricStage *stage, const void *inputs, int span_count, const AeTile *tile, int rank,
                      double room, Strips *strips);
/* Leaves the results of all the strips in `partials`. `spare` is as large. */
void ae_execute_strips(AePe *pe, const AeFabricStage *stage, const void *inputs, const AeTile *tile, Strips strips,
                       const AeView *views, void *partials, void *spare);
