/* Spreads the heaviest phase of a stay over the PEs, for the others to follow. */
#include "alignment.h"

#include "runtime/fabric/target/job.h"

#include <math.h>

/* Vector operations run along the innermost axis, so of three it stays local unless it is this much longer. */
enum { INNERMOST_DISCOUNT = 8 };

static void cut_evenly(const Stay *stay, Phase *phase, int along, ae_index size)
{
    Track *track = &phase->tracks[along];
    ae_index extent = extent_of(phase, track->axis);
    for (int p = 0; p < stay->positions[along]; p++)
        track->tiles[p] =
            iterations(phase, track->axis, track->falling, ae_min(p * size, extent), ae_min((p + 1) * size, extent));
}

static double length_for_spreading(const Phase *phase, int axis)
{
    bool is_innermost = axis == phase->band.rank - 1 && axis >= FABRIC_AXES;
    return (double)extent_of(phase, axis) / (is_innermost ? INNERMOST_DISCOUNT : 1);
}

static int longest_axis(const Phase *phase, int other)
{
    int longest = NONE;
    for (int axis = 0; axis < phase->band.rank; axis++)
        if (axis != other && extent_of(phase, axis) > 1 &&
            (longest == NONE || length_for_spreading(phase, axis) > length_for_spreading(phase, longest)))
            longest = axis;
    return longest;
}

static void choose_axes(const Stay *stay, const Phase *phase, int axes[FABRIC_AXES])
{
    int first = longest_axis(phase, NONE), second = longest_axis(phase, first);
    if (second != NONE && second < first) {
        int outer = second;
        second = first;
        first = outer;
    }
    axes[ALONG_X] = stay->folded || second == NONE ? first : second;
    axes[ALONG_Y] = stay->folded || second == NONE ? NONE : first;
}

/* The direction in which what the phase stores rises, so that every field's cuts do. */
static bool is_falling(const Phase *phase, int axis)
{
    FOR_EACH_USE (use, phase)
        for (int d = 0; use_is(use, AE_REGION_WRITTEN) && d < use->field->kept.array.rank; d++) {
            Follower follower = {.phase = phase, use, axis, d};
            if (ae_follows(&follower))
                return follower.falling;
        }
    return false;
}

/* Follows requests that leave no more tiles than there are positions. */
static void choose_sizes(const Stay *stay, const Phase *phase, const int *axes, const int *most, ae_index *size)
{
    AeTiling tiling = {.band = &phase->band};
    bool open[AE_MAX_AXES] = {0};
    for (int axis = 0; axis < phase->band.rank; axis++)
        tiling.size[axis] = extent_of(phase, axis);
    for (int along = 0; along < FABRIC_AXES; along++) {
        int axis = axes[along];
        if (axis == NONE)
            continue;
        ae_index requested = ae_min(ae_tile_request(stay->launch, &phase->band.axes[axis]), tiling.size[axis]);
        open[axis] = requested <= 0;
        tiling.size[axis] = ae_max(requested, parts(tiling.size[axis], most[along]));
    }
    ae_grow_small_tiles(&tiling, open);
    for (int axis = 0; axis < phase->band.rank; axis++)
        size[axis] = tiling.size[axis];
}

static void choose_mesh(Stay *stay, const Phase *phase, const int *axes)
{
    AeMachine machine = ae_fabric_machine(stay->device->fabric);
    stay->folded |= axes[ALONG_Y] == NONE;
    const int most[FABRIC_AXES] = {stay->folded ? machine.width * machine.height : machine.width, machine.height};
    choose_sizes(stay, phase, axes, most, stay->tile_size);
    for (int along = 0; along < FABRIC_AXES; along++)
        stay->positions[along] =
            axes[along] == NONE ? 1 : (int)parts(extent_of(phase, axes[along]), stay->tile_size[axes[along]]);
    int width = stay->positions[ALONG_X];
    if (stay->folded) {
        width = (int)ae_max(ae_min((ae_index)ceil(sqrt(width)), machine.width), parts(width, machine.height));
        stay->positions[ALONG_X] = width * (int)parts(stay->positions[ALONG_X], width);
    }
    stay->mesh = (Mesh){.count = stay->positions[ALONG_X] * stay->positions[ALONG_Y], width};
    stay->heaviest = phase;
}

/* A phase that stores only a part of its field leaves the other positions to the rest of it. */
static bool spread_field_instead(const Stay *stay, Phase *phase, int along, int axis)
{
    FOR_EACH_USE (use, phase)
        for (int d = 0;
             use_is(use, AE_REGION_WRITTEN) && use->field->dimension[along] == NONE && d < use->field->kept.array.rank;
             d++) {
            Field *field = use->field;
            Follower follower = {.phase = phase, use, axis, d};
            ae_index length = span_length(field->extent[d]), count = stay->positions[along];
            if (4 * (length - span_length(use->used[d])) < length + 16 || field->dimension[1 - along] == d ||
                !ae_follows(&follower))
                continue;
            field->dimension[along] = d;
            field->cuts[along] = stay_allocate(stay, count + 1, sizeof(ae_index));
            for (ae_index p = 0; p <= count; p++)
                field->cuts[along][p] = field->extent[d].first + ae_min(p * parts(length, count), length);
            ae_cut_phase_like_field(stay, phase, along, &follower);
        }
    return phase->tracks[along].axis != NONE;
}

void ae_seed(Stay *stay, Phase *phase, bool is_first)
{
    int axes[FABRIC_AXES];
    ae_index size[AE_MAX_AXES] = {0};
    choose_axes(stay, phase, axes);
    if (is_first)
        choose_mesh(stay, phase, axes);
    choose_sizes(stay, phase, axes, stay->positions, size);
    for (int along = 0; along < FABRIC_AXES; along++)
        if (axes[along] != NONE && !spread_field_instead(stay, phase, along, axes[along])) {
            ae_lay_track(stay, phase, along, axes[along], is_falling(phase, axes[along]));
            cut_evenly(stay, phase, along, (is_first ? stay->tile_size : size)[axes[along]]);
        }
}
