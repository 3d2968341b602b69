/* Tiles for a wavefront whose code runs strips of rows in lanes. */
#pragma once

#include <aecute/core.h>

#include <stdbool.h>

/* Whether the band is one, and the user has left its tiles open. */
bool ae_is_vector_wavefront(const AeLaunch *launch, const AeBand *band, const AeTileShape *shape);
/* As ae_tiling_choose. `work` is that of the whole band, in scalar operations. */
void ae_pipeline_choose(AeTiling *tiling, const AeLaunch *launch, const AeBand *band, const AeTileShape *shape,
                        int threads, double work);
