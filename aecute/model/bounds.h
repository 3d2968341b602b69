/* Sets of the model as IR expressions: the bounds of a dimension, and conditions on symbols. */
#pragma once

#include "aecute/model/model.h"

typedef struct {
    Expr *nonempty;     /* a bool */
    Expr *first, *last; /* inclusive, of the index type; meaningful only where it is not empty */
    bool loose;         /* the exact bounds would take too long to find; these hold, but may not be reached */
} Interval;

/* The bounds of one dimension of `set`, in terms of the symbols that it still has (see set_projected), and simplified
 * where `context` holds, if that is not NULL. False if it is unbounded, or too hard. */
bool set_interval(const Model *model, __isl_keep isl_set *set, int dimension, __isl_keep isl_set *context,
                  Interval *interval);
/* One affine function that bounds a dimension wherever `context` holds, though perhaps not tightly; or NULL. */
Expr *set_affine_bound(const Model *model, __isl_keep isl_set *set, int dimension, __isl_keep isl_set *context,
                       bool greatest);
/* The values that an expression of the index type takes at a site, over the whole block. */
bool value_interval(Model *model, Expr *expr, const Site *site, Interval *interval);
/* A lower bound on a polynomial at a site, valid where `interval->nonempty`; `last` is not set. It is a sum of fixed
 * factors times affine parts, and `*adds_up` says whether no part is ever negative. */
bool polynomial_least(Model *model, Expr *expr, const Site *site, Interval *interval, bool *adds_up);
bool is_never_negative(Model *model, Expr *expr, const Site *site);
