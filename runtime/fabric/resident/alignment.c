/* Aligns the phases and fields of a stay. The heaviest phase is cut evenly; a field is cut where the tiles of the first
 * phase to use it part; and any other phase is cut where its stores cross the cuts of their field. All of it is found
 * by asking the stages for the regions of tiles, so strides, staggered grids and reversed loops are nothing special. */
#include "alignment.h"

static AeSpan followed_span(const Follower *follower, ae_index from, ae_index end)
{
    AeSpan spans[FIELD_RANK], range = iterations(follower->phase, follower->axis, follower->falling, from, end);
    if (span_is_empty(range))
        return range;
    AeTile tile = ae_whole_tile(follower->phase);
    tile.first[follower->axis] = range.first;
    tile.end[follower->axis] = range.last + 1;
    ae_use_spans(follower->phase, follower->use, &tile, use_is(follower->use, AE_REGION_WRITTEN), spans);
    return spans[follower->dimension];
}

bool ae_follows(Follower *follower)
{
    ae_index extent = extent_of(follower->phase, follower->axis);
    follower->falling = false;
    AeSpan low = followed_span(follower, 0, extent / 2), high = followed_span(follower, extent / 2, extent);
    if (span_is_empty(low) || span_is_empty(high))
        return false;
    follower->falling = high.first + high.last < low.first + low.last;
    return high.first + high.last != low.first + low.last;
}

/* Where the dimension is best cut if so many iterations lie below the cut. */
static ae_index boundary(const Follower *follower, ae_index below)
{
    AeSpan upper = followed_span(follower, below, extent_of(follower->phase, follower->axis));
    if (span_is_empty(upper) || use_is(follower->use, AE_REGION_WRITTEN))
        return span_is_empty(upper) ? AE_FAR : upper.first;
    AeSpan before = followed_span(follower, ae_max(below - 1, 0), below),
           after = followed_span(follower, below, below + 1);
    if (span_is_empty(before) || span_is_empty(after))
        return upper.first;
    return after.first + (before.last + 1 - after.first) / 2;
}

void ae_lay_track(const Stay *stay, Phase *phase, int along, int axis, bool falling)
{
    phase->tracks[along] = (Track){.axis = axis, falling, stay_allocate(stay, stay->positions[along], sizeof(AeSpan))};
}

void ae_cut_phase_like_field(const Stay *stay, Phase *phase, int along, const Follower *follower)
{
    ae_lay_track(stay, phase, along, follower->axis, follower->falling);
    ae_index from = 0, extent = extent_of(phase, follower->axis);
    for (int p = 0; p < stay->positions[along]; p++) {
        ae_index end = p + 1 < stay->positions[along] ? from : extent;
        for (ae_index most = extent; end < most;) {
            ae_index middle = end + (most - end) / 2;
            if (boundary(follower, middle) >= follower->use->field->cuts[along][p + 1])
                most = middle;
            else
                end = middle + 1;
        }
        phase->tracks[along].tiles[p] = iterations(phase, follower->axis, follower->falling, from, end);
        from = end;
    }
}

static void cut_field_like_phase(const Stay *stay, int along, const Follower *follower)
{
    Field *field = follower->use->field;
    const AeSpan *box = &field->extent[follower->dimension];
    int count = stay->positions[along];
    ae_index *cuts = field->cuts[along] = stay_allocate(stay, count + 1, sizeof *cuts), below = 0;
    field->dimension[along] = follower->dimension;
    cuts[0] = box->first;
    for (int p = 1; p < count; p++) {
        below += span_length(follower->phase->tracks[along].tiles[p - 1]);
        cuts[p] = ae_min(ae_max(boundary(follower, below), cuts[p - 1]), box->last + 1);
    }
    cuts[count] = box->last + 1;
}

/* Those that are not cut along this axis of the fabric yet. */
static void cut_fields(const Stay *stay, const Phase *phase, int along, int how)
{
    const Track *track = &phase->tracks[along];
    FOR_EACH_USE (use, phase) {
        if (track->axis == NONE || !use_is(use, how))
            continue;
        Field *field = use->field;
        for (int d = 0; field->dimension[along] == NONE && d < field->kept.array.rank; d++) {
            Follower follower = {.phase = phase, use, track->axis, d};
            if (field->dimension[1 - along] != d && ae_follows(&follower) && follower.falling == track->falling)
                cut_field_like_phase(stay, along, &follower);
        }
    }
}

static void cut_read_fields(const Stay *stay)
{
    for (int i = 0; i < stay->phase_count; i++)
        for (int along = 0; along < FABRIC_AXES; along++)
            cut_fields(stay, stay->phases[i], along, AE_REGION_READ);
}

/* A region, used in this way, that follows an axis of the band through a field's cuts. */
static bool find_anchor(const Phase *phase, int along, int how, Follower *anchor)
{
    FOR_EACH_USE (use, phase)
        for (int axis = 0; use_is(use, how) && use->field->dimension[along] != NONE && axis < phase->band.rank;
             axis++) {
            *anchor = (Follower){.phase = phase, use, axis, use->field->dimension[along]};
            if (axis != phase->tracks[1 - along].axis && ae_follows(anchor))
                return true;
        }
    return false;
}

static bool uses_cut_field(const Phase *phase, int along, int how)
{
    FOR_EACH_USE (use, phase)
        if (use_is(use, how) && use->field->dimension[along] != NONE)
            return true;
    return false;
}

static bool is_anchored(const Phase *phase, int how)
{
    return uses_cut_field(phase, ALONG_X, how) || uses_cut_field(phase, ALONG_Y, how);
}

static void follow_fields(const Stay *stay, Phase *phase)
{
    for (int along = 0; along < FABRIC_AXES; along++) {
        Follower anchor;
        int how = uses_cut_field(phase, along, AE_REGION_WRITTEN) ? AE_REGION_WRITTEN : AE_REGION_READ;
        if (find_anchor(phase, along, how, &anchor))
            ae_cut_phase_like_field(stay, phase, along, &anchor);
    }
}

static double weight_of(const Phase *phase)
{
    return phase->empty || !phase->band.rank ? 0 : (1 + phase->band.work) * ae_band_iterations(&phase->band);
}

/* Those whose stores are tied down come first, then those whose loads are; among them, the heaviest. */
static Phase *next_phase(const Stay *stay)
{
    Phase *best = NULL;
    int best_ties = 0;
    for (int i = 0; i < stay->phase_count; i++) {
        Phase *phase = stay->phases[i];
        int ties = is_anchored(phase, AE_REGION_WRITTEN) ? 2 : is_anchored(phase, AE_REGION_READ);
        if (!phase->placed &&
            (!best || ties > best_ties || (ties == best_ties && weight_of(phase) > weight_of(best)))) {
            best = phase;
            best_ties = ties;
        }
    }
    return best;
}

/* The owner of the first element that the phase stores, or else of the first that it reads. */
static int only_position(const Phase *phase, int along)
{
    const Use *anchor = NULL;
    FOR_EACH_USE (use, phase)
        if (use_is(use, AE_REGION_WRITTEN) || (!anchor && use->field && use->field->dimension[along] != NONE))
            anchor = use;
    if (!anchor || anchor->field->dimension[along] == NONE)
        return 0;
    AeSpan spans[FIELD_RANK];
    AeTile whole = ae_whole_tile(phase);
    ae_use_spans(phase, anchor, &whole, use_is(anchor, AE_REGION_WRITTEN), spans);
    AeSpan span = spans[anchor->field->dimension[along]];
    int position = 0;
    while (!span_is_empty(span) && anchor->field->cuts[along][position + 1] <= span.first)
        position++;
    return position;
}

static void keep_together(const Stay *stay, Phase *phase, int along)
{
    ae_lay_track(stay, phase, along, NONE, false);
    int only = phase->empty ? NONE : only_position(phase, along);
    for (int p = 0; p < stay->positions[along]; p++)
        phase->tracks[along].tiles[p] = (AeSpan){0, p == only ? 0 : -1};
}

bool ae_position_tile(const Phase *phase, int axis, int position, AeTile *tile)
{
    const Track *track = &phase->tracks[axis];
    *tile = ae_whole_tile(phase);
    if (track->axis != NONE) {
        tile->first[track->axis] = track->tiles[position].first;
        tile->end[track->axis] = track->tiles[position].last + 1;
    }
    return !span_is_empty(track->tiles[position]);
}

static bool stores_what_it_owns(const Phase *phase, int along, int position)
{
    AeTile tile;
    if (!ae_position_tile(phase, along, position, &tile))
        return true;
    FOR_EACH_USE (use, phase) {
        if (!use_is(use, AE_REGION_WRITTEN))
            continue;
        AeSpan spans[FIELD_RANK];
        ae_use_spans(phase, use, &tile, true, spans);
        int d = use->field->dimension[along];
        if (use->field->kept.array.rank && span_is_empty(spans[0]))
            continue;
        if (d == NONE ? position > 0
                      : spans[d].first < use->field->cuts[along][position] ||
                            spans[d].last >= use->field->cuts[along][position + 1])
            return false;
    }
    return true;
}

static void forget_alignment(Stay *stay)
{
    for (int along = 0; along < FABRIC_AXES; along++) {
        for (int i = 0; i < stay->field_count; i++)
            stay->fields[i]->dimension[along] = NONE;
        for (int i = 0; i < stay->phase_count; i++) {
            stay->phases[i]->placed = stay->phases[i]->empty;
            stay->phases[i]->tracks[along].axis = NONE;
        }
        stay->positions[along] = 1;
    }
    stay->mesh = (Mesh){.count = 1, 1};
}

/* A field is cut by what reads it only if nothing that writes it can be placed first, since a reader can do with any
 * cut. */
static void place_phases(Stay *stay)
{
    bool is_first = true;
    for (Phase *phase; (phase = next_phase(stay)); is_first = false) {
        if (!is_anchored(phase, AE_REGION_READ | AE_REGION_WRITTEN)) {
            cut_read_fields(stay);
            phase = next_phase(stay);
        }
        if (is_anchored(phase, AE_REGION_READ | AE_REGION_WRITTEN))
            follow_fields(stay, phase);
        else
            ae_seed(stay, phase, is_first);
        phase->placed = true;
        for (int along = 0; along < FABRIC_AXES; along++)
            cut_fields(stay, phase, along, AE_REGION_WRITTEN);
    }
    cut_read_fields(stay);
}

bool ae_stay_align(Stay *stay, bool folded)
{
    stay->folded = folded;
    forget_alignment(stay);
    place_phases(stay);
    for (int i = 0; i < stay->phase_count; i++)
        for (int along = 0; along < FABRIC_AXES; along++) {
            if (stay->phases[i]->tracks[along].axis == NONE)
                keep_together(stay, stay->phases[i], along);
            for (int p = 0; p < stay->positions[along]; p++)
                if (!stores_what_it_owns(stay->phases[i], along, p))
                    return ae_stay_refuse(stay, "the stores of %s do not fit the blocks of the other stages",
                                          stay->phases[i]->cue.stage->name);
        }
    return true;
}
