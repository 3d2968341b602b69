/* How far from its own iteration an access reaches. */
#pragma once

#include "aecute/model/model.h"

/* Inclusive. Constants if possible; otherwise in terms of what lies outside the model's block. */
typedef struct {
    Expr *least, *most;
} Reach;

Expr *index_on(const Expr *access, int dimension);
/* The values of `distance`, a subscript of the access less a multiple of a counter. False unless they are bounded by
 * small constants or by the radii of inner loops. */
bool find_reach(Model *model, const Access *access, Expr *distance, int band_rank, Reach *reach);
