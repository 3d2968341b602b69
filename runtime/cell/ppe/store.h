/* The budget of a local store. */
#pragma once

#include "estimate.h"

/* Sizes the windows and the cache, for the regions that have no capacity. */
void ae_provide_for_rest(const Estimator *estimator);
/* How many turns of a loop suit those windows. */
int16_t ae_strip_length(const Launch *launch);
/* What is then left for a tile, and what one would take. */
double ae_store_room(const Launch *launch);
double ae_footprint(const Estimate *estimate);
/* Sizes the views for that tile. The cache, if it is needed, or else the batches take what they leave. */
void ae_divide_store(const Estimator *estimator, const Estimate *estimate);
