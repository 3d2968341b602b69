/* How far from its own iteration an access reaches. */
#pragma once

#include "aecute/plan/draft.h"

enum { FURTHEST_REACH = 256 };

/* Inclusive. Constants if possible; otherwise in terms of what lies outside the model's block. */
typedef struct {
    Expr *least, *most;
} Reach;

Expr *index_on(const Expr *access, int dimension);
/* The values of `distance`, a subscript of the access less a multiple of a counter. False unless they are bounded by
 * small constants or by the radii of inner loops. */
bool find_reach(Model *model, const Access *access, Expr *distance, int band_rank, Reach *reach);
/* The one axis of the stage that a subscript follows; -1 for none, and MAX_AXES for several. */
int followed_axis(const Stage *stage, Expr *index);
/* With OP_MIN or OP_MAX. `known` may be NULL. */
Expr *extreme_of(Op op, Expr *known, Expr *value);
/* `reach` may be zeroed. */
void reach_extend(Reach *reach, const Reach *other);
