/* What the two halves of the alignment share. */
#pragma once

#include "stay.h"

/* One dimension of a region that follows one axis of the band. */
typedef struct {
    const Phase *phase;
    const Use *use;
    int axis, dimension;
    bool falling;
} Follower;

static inline ae_index extent_of(const Phase *phase, int axis)
{
    return phase->band.axes[axis].end - phase->band.axes[axis].first;
}

/* Of the iterations that come `from` up to `end`, counted from the one at the lowest position. */
static inline AeSpan iterations(const Phase *phase, int axis, bool falling, ae_index from, ae_index end)
{
    const AeAxis *band = &phase->band.axes[axis];
    return falling ? (AeSpan){band->end - end, band->end - from - 1}
                   : (AeSpan){band->first + from, band->first + end - 1};
}

/* alignment.c */
/* Sets its direction, if the halves of the axis use different parts of the dimension. */
bool ae_follows(Follower *follower);
void ae_lay_track(const Stay *stay, Phase *phase, int along, int axis, bool falling);
void ae_cut_phase_like_field(const Stay *stay, Phase *phase, int along, const Follower *follower);

/* seeds.c: cuts a phase that shares no field with those before it. The first also chooses the mesh. */
void ae_seed(Stay *stay, Phase *phase, bool is_first);
