/* Fits tiles to a core's own cache. */
#pragma once

#include <aecute/cpu.h>

double ae_cache_bytes(void);
/* Of the arrays' boxes together. */
double ae_box_bytes(const AeArray *arrays, int count);
/* The shape that the code prefers, with smaller tiles where the arrays would be fetched more than once. */
AeTileShape ae_shape_for_cache(const AeCpuCode *code, const AeBand *band, const AeArray *arrays, int count);
