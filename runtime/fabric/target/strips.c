/* Chooses the strips of a tile, and runs them. */
#include "strips.h"

double ae_allocated_by(const AeFabricStage *stage, const void *inputs, int span_count, const AeTile *tile)
{
    AeSpan spans[span_count + 1];
    return (double)stage->access(inputs, tile, spans);
}

bool ae_choose_strips(const AeFabricStage *stage, const void *inputs, int span_count, const AeTile *tile, int rank,
                      double room, Strips *strips)
{
    *strips = (Strips){0};
    if (ae_allocated_by(stage, inputs, span_count, tile) <= room)
        return true;
    for (int axis = 0; axis < rank; axis++) {
        ae_index extent = tile->end[axis] - tile->first[axis];
        *strips = (Strips){axis, extent};
        for (ae_index count = 2; strips->length > 1; count += 1 + count / 8) {
            strips->length = parts(extent, count);
            AeTile strip = strip_of(*tile, *strips);
            if (ae_allocated_by(stage, inputs, span_count, &strip) <= room)
                return true;
        }
    }
    return false;
}

void ae_execute_strips(AePe *pe, const AeFabricStage *stage, const void *inputs, const AeTile *tile, Strips strips,
                       const AeView *views, void *partials, void *spare)
{
    AeTile strip = strip_of(*tile, strips);
    stage->execute(pe, inputs, &strip, views, partials);
    for (int axis = strips.axis; strips.length && strip.end[axis] < tile->end[axis];) {
        strip.first[axis] = strip.end[axis];
        strip.end[axis] = ae_min(strip.first[axis] + strips.length, tile->end[axis]);
        ae_charge(pe, 4LL * AE_SCALAR);
        stage->execute(pe, inputs, &strip, views, spare);
        if (stage->merge)
            stage->merge(pe, inputs, partials, spare);
    }
}
