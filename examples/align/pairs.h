/* Chooses the kernel for each pair. */
#pragma once

#include "scheme.h"

/* Short pairs run side by side as one batch, if there are enough; each of the others is a wavefront of its own. */
void align_pairs(const Scheme *scheme, int count, const Pair *pairs, const char *queries, const char *refs, Hit *hits);
