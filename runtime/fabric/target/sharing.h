/* Splits the boxes that a line of PEs needs into parts that the host loads once, and says how the rest reaches each PE.
 */
#pragma once

#include "job.h"

/* The mode of a share, unless it is the dimension along which neighbours shift parts of the box to each other. */
enum { MODE_NONE = -1, MODE_MULTICAST = -2 };

/* One PE's part in the sharing of one region along one axis of the fabric. */
typedef struct {
    int mode;
    int before, after; /* how many PEs on each side are in its chain of overlapping boxes */
    AeSpan needed, owned;
} Share;

typedef struct {
    AeSpan *boxes; /* of the first PE; those of the others follow at intervals of `box_step` */
    ptrdiff_t box_step;
    int rank;
    Share *shares;
    ptrdiff_t step;
    int length;
} Line;

/* Cuts each box down to what its PE owns, and returns how many rounds of shifts restore it: a part moves one PE a
 * round. If that would be more than `most_rounds`, nothing is shifted. */
int ae_share_line(const Line *line, int most_rounds);
/* What the PE passes in `round` to the neighbour whose share lies at `step`, of either sign. It may be empty. */
AeSpan ae_share_passed(const Share *share, ptrdiff_t step, int round);
