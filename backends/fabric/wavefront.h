/* Recurrences as wavefronts: each PE has a strip of the columns, and the rows stream through them. */
#pragma once

#include "backends/common/backend.h"

typedef struct Wavefront Wavefront;

/* NULL unless the stage is a recurrence whose cell needs no loop, and no memory but what the host can fetch ahead or a
 * PE can hold whole. */
Wavefront *wavefront_of(Ir *ir, const Stage *stage);
void wavefront_define(Wavefront *wavefront, StageSite *site);

/* These take NULL too. */

/* Whether the stage's tiles are needed: there is no wavefront, or its tables may prove too large. */
bool wavefront_needs_tiles(const Wavefront *wavefront);
void wavefront_run(const Wavefront *wavefront, StageSite *site, void run_tiles(StageSite *site));
/* False if there is nothing to say. */
bool wavefront_explain(const Wavefront *wavefront, GPtrArray *sentences);
