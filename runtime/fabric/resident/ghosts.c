/* Periodic borders. A field that is read beyond its ends, or from one end at the other, has *ghosts*: slabs that the
 * PEs at the ends own like any other part, and that are copies of slabs far away. */
#include "stay.h"

static ae_index actual_index(const Phase *phase, const Use *use, int d, ae_index index)
{
    ae_index indices[FIELD_RANK] = {0};
    indices[d] = index;
    use->region->wrap(phase->cue.inputs, indices);
    return indices[d];
}

bool ae_find_period(const Phase *phase, Use *use, int d, AeSpan span)
{
    ae_index middle = span.first + (span.last - span.first) / 2;
    ae_index shift = use->wrap_shift[d] = actual_index(phase, use, d, middle) - middle;
    ae_index below = actual_index(phase, use, d, span.first) - (span.first + shift);
    ae_index period = use->period[d] = below ? below : span.last + shift - actual_index(phase, use, d, span.last);
    if (period < 0 || (period && (span.first + shift < -MOST_GHOSTS || span.last + shift >= period + MOST_GHOSTS)))
        return false;
    for (ae_index index = span.first; index <= span.last; index++)
        if (actual_index(phase, use, d, index) != wrapped(index + shift, period))
            return false;
    return true;
}

static void move_to_ghost(Use *use, int d, ae_index distance)
{
    use->far.dimension = d;
    use->far.distance += distance;
    use->shift[d] += distance;
    use->used[d] = (AeSpan){use->used[d].first + distance, use->used[d].last + distance};
}

/* The relay takes the slab as its owners have it, so it must not need a halo across. */
static bool is_owned_across(const Stay *stay, const Phase *phase, const Use *use, int axis)
{
    int d = use->field->dimension[axis];
    for (int p = 0; p < stay->positions[axis]; p++) {
        AeSpan spans[FIELD_RANK];
        AeTile tile;
        if (!ae_position_tile(phase, axis, p, &tile))
            continue;
        ae_use_spans(phase, use, &tile, false, spans);
        if (d == NONE ? p > 0
                      : span_length(spans_met(spans[d], owned_span(use->field, axis, p))) < span_length(spans[d]))
            return false;
    }
    return true;
}

static void add_ghost(const Stay *stay, const Phase *phase, Use *use, int axis)
{
    Field *field = use->field;
    int d = field->dimension[axis], count = stay->positions[axis], reader = 0;
    if (d == NONE || span_length(use->used[d]) != 1 || phase->tracks[axis].axis != NONE || use->region->wrap)
        return;
    while (span_is_empty(phase->tracks[axis].tiles[reader]))
        reader++;
    bool is_low = 2 * reader < count;
    int distance = __builtin_abs(owner_of(field, axis, count, use->used[d].first) - reader);
    if (distance <= 1 + (is_low ? reader : count - 1 - reader) || !is_owned_across(stay, phase, use, 1 - axis))
        return;
    move_to_ghost(use, d, (is_low ? --field->extent[d].first : ++field->extent[d].last) - use->used[d].first);
    field->cuts[axis][0] = field->extent[d].first;
    field->cuts[axis][count] = field->extent[d].last + 1;
    field->has_ghosts = true;
}

void ae_stay_add_ghosts(Stay *stay)
{
    for (int i = 0; i < stay->phase_count; i++)
        FOR_EACH_USE (use, stay->phases[i])
            for (int axis = 0; axis < FABRIC_AXES && use_is(use, AE_REGION_READ) && !use_is(use, AE_REGION_WRITTEN);
                 axis++)
                if (!use->far.distance)
                    add_ghost(stay, stay->phases[i], use, axis);
}

void ae_stay_remove_ghosts(Stay *stay)
{
    for (int i = 0; i < stay->phase_count; i++)
        FOR_EACH_USE (use, stay->phases[i]) {
            AeSpan *extent = use->far.distance ? &use->field->extent[use->far.dimension] : NULL;
            if (!extent)
                continue;
            *extent = use->far.distance < 0 ? (AeSpan){extent->first + 1, extent->last}
                                            : (AeSpan){extent->first, extent->last - 1};
            move_to_ghost(use, use->far.dimension, -use->far.distance);
        }
}
