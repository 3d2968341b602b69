/* C's integer expressions as isl's piecewise affine functions of symbols. */
#pragma once

#include "aecute/model/model.h"

/* The exact value of an integer expression at a site: what is not affine is a symbol. */
__isl_give isl_pw_aff *affine_value(Model *model, Expr *expr, const Site *site);
/* At least where `condition` is `outcome`; clears `*exact` if that may be more. Data is compared only `with_data`. */
__isl_give isl_set *affine_condition(Model *model, Expr *condition, bool outcome, const Site *site, bool with_data,
                                     bool *exact);
/* Where the counter of a canonical loop lies within its bounds. */
__isl_give isl_set *affine_range(Model *model, const Loop *loop);
