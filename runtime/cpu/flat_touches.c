/* A loop over a border of a flat array knows nothing of its rows. Its touches are put in the terms of the launch that
 * does. Any split of a subscript gives the same addresses; one that overruns a row fails the queue's overlap test. */
#include "runtime/cpu/queued.h"

static bool is_grid_of(const AeArray *grid, const AeArray *flat)
{
    bool is_it = flat->rank == 1 && grid->rank > 1 && !flat->table && !grid->table && grid->base == flat->base &&
                 grid->offset == flat->offset && grid->bytes == flat->bytes;
    ae_index stride = is_it ? flat->dimensions[0].stride : 0;
    is_it = stride > 0 && grid->dimensions[grid->rank - 1].stride == stride;
    for (int d = 0; is_it && d < grid->rank; d++)
        is_it = grid->dimensions[d].stride > 0 && grid->dimensions[d].stride % stride == 0;
    return is_it;
}

static void split_touch(const AeArray *grid, Entry *entry, AeTouch *touch, AeDimension *box)
{
    const AeReach flat = touch->reach[0];
    const AeAxis *axis = &entry->band.axes[flat.axis];
    int last = grid->rank - 1;
    ae_index element = flat.scale * axis->first + flat.least, scale = flat.scale;
    for (int d = 0; d <= last; d++) {
        ae_index pitch = grid->dimensions[d].stride / grid->dimensions[last].stride;
        ae_index index = ae_floor_divide(element, pitch), width = d == last ? flat.most - flat.least : 0;
        ae_index own_scale = scale % pitch ? 0 : scale / pitch, least = index - own_scale * axis->first;
        touch->reach[d] = (AeReach){flat.axis, (int)own_scale, least, least + width};
        box[d] = grid->dimensions[d];
        box[d].first = index;
        box[d].last = own_scale * (axis->end - 1) + least + width;
        /* What seemed to walk along a row walks down a column. */
        if (own_scale && touch->writes && entry->axes[0] == flat.axis && entry->axes[last - d] < 0) {
            entry->axes[0] = -1;
            entry->axes[last - d] = flat.axis;
        }
        element -= index * pitch;
        scale -= own_scale * pitch;
    }
}

AeArray ae_in_queued_terms(const Queued *queued, const AeArray *array, Entry *entry, AeTouch *touch, AeDimension *box)
{
    AeArray own = *array;
    for (const AeArray *grid = queued->arrays; grid < queued->arrays + queued->array_count; grid++)
        if (is_grid_of(grid, &own) && touch->reach[0].scale >= 0) {
            split_touch(grid, entry, touch, box);
            own.rank = grid->rank;
            own.dimensions = box;
            own.flags &= ~AE_ARRAY_EXACT;
        }
    return own;
}
