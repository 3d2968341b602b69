/* The bounds of one dimension of a region, as expressions in a tile's bounds, and how they compare. */
#pragma once

#include "aecute/model/bounds.h"
#include "aecute/plan/plan.h"

typedef struct {
    GPtrArray *intervals; /* Interval: the dimension spans them all. NULL if it has no bounds */
    unsigned axes;        /* a bit for each axis whose tile bounds move them */
    bool loose;           /* they hold, but may not be reached */
} Bounds;

typedef struct Bounder Bounder;

/* `model` is of one of the stage's tiles, for which `context` holds. */
Bounder *bounder_new(Model *model, const Stage *stage, isl_set *context);
__isl_give isl_set *set_of_dimension(__isl_keep isl_set *cells, int dimension);
/* `cells` has no symbols but inputs. */
Bounds bounds_of(Bounder *bounder, __isl_keep isl_set *cells, int dimension);
/* Of one index, which depends on inputs alone. */
Bounds bounds_at(Expr *index);
void bounds_extend(Bounder *bounder, Bounds *bounds, const Bounds *other);

/* A guess: whether one span over both wastes little. */
bool bounds_are_near(Bounder *bounder, const Bounds *a, const Bounds *b);
/* Whether it is certain that the next tile along the axis has none of these indices. */
bool bounds_are_apart(Bounder *bounder, const Bounds *bounds, int axis);
/* As in a Region. */
void bounds_as_expressions(const Bounds *bounds, Expr **first, Expr **last);
