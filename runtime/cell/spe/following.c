/* Decides where a window goes. It starts as just the box that was asked for. Once requests are seen to move along one
 * dimension it grows and runs ahead of them, unless the cache would serve them better. */
#include "window.h"

enum {
    SHORT_ROW = 256,        /* elements: such a row is taken whole */
    THIN_ROW = 32,          /* bytes: a column of such rows is left to the cache, which keeps the next columns too */
    FIRST_STEP = 128,       /* elements */
    MOST_WASTE = 4,         /* elements of a box for each access */
    TRIAL_BYTES = 16 << 10, /* a shorter stream might as well be in the cache, in case it comes round again */
    MOST_BYTES_FOR_A_USE = 64,
};

static bool is_within(AeBounds inner, AeBounds outer)
{
    return inner.first >= outer.first && inner.last <= outer.last;
}

static bool holds(const JobRegion *region, const AeBounds *outer, const AeBounds *inner)
{
    bool within = true;
    for (int d = 0; d < region->rank; d++)
        within &= is_within(inner[d], outer[d]);
    return within;
}

static Move move_between(const JobRegion *region, const AeBounds *from, const AeBounds *to)
{
    Move move = {.is_near = true};
    for (int d = 0; d < region->rank; d++) {
        if (is_within(to[d], from[d]))
            continue;
        ae_index gap = -length_of(overlap_of(from[d], to[d])), stride = __builtin_llabs(region->dimensions[d].stride);
        bool is_near = !move.direction && !is_within(from[d], (AeBounds){to[d].first + 1, to[d].last - 1}) &&
                       gap <= length_of(to[d]) + (stride ? AE_CELL_LINE / stride : 0);
        move = (Move){d, to[d].last > from[d].last ? 1 : -1, is_near && move.is_near};
    }
    return move;
}

/* Takes whole rows where that adds little, so that requests for different parts of successive rows form a stream. */
static void widen(const AeSpe *spe, const JobRegion *region, AeBounds *box)
{
    double most = volume_of(region, box) * 4 + SHORT_ROW;
    for (int d = region->rank - 1; d > 0; d--) {
        AeBounds asked = box[d];
        box[d] = spe->tile_boxes[NOW][region->bounds + d];
        if (volume_of(region, box) > most || 2 * volume_of(region, box) > region->window) {
            box[d] = asked;
            return;
        }
    }
}

/* How the requests move. False if they are small, and have not moved steadily for long enough. */
static bool is_worth_following(const AeSpe *spe, Window *window, const AeBounds *box, bool is_small, Move *move)
{
    const JobRegion *region = &spe->regions[window->leader];
    *move = window->is_open ? move_between(region, box_of(spe, NOW, window->leader), box) : (Move){0};
    if (move->is_near && (!is_small || !window->is_on_trial || !move->direction))
        return true;
    *move = move_between(region, window->missed, box);
    copy_box(region, window->missed, box);
    window->streak = move->is_near ? window->streak + (move->direction != 0) : 0;
    return !is_small || window->streak >= window->patience;
}

static void set_pace(const JobRegion *region, Window *window, const AeBounds *box, Move move)
{
    ae_index length = length_of(box[move.dimension]), slice = (ae_index)volume_of(region, box) / length;
    window->move = move;
    window->move.is_near &= move.direction != 0;
    window->most = region->window / slice;
    window->kept = ae_min(length + length / 4 + 4, length - 1 + (window->most - length) / 2);
    window->step = ae_max(length, FIRST_STEP / slice);
}

static bool is_column(const AeSpe *spe, const JobRegion *region, const AeBounds *box, Move move)
{
    int last = region->rank - 1;
    ae_index length = length_of(box[last]);
    bool descends = volume_of(region, box) > (double)(length * FEW_ELEMENTS) ||
                    (move.direction && move.is_near && move.dimension < last);
    return descends && length * width_of(region, region->members) < THIN_ROW &&
           length < length_of(spe->tile_boxes[NOW][region->bounds + last]) && !region->table;
}

/* For a box that neither the window nor its next place holds. */
static bool jump(AeSpe *spe, Window *window, const AeBounds *asked, bool reads)
{
    const JobRegion *region = &spe->regions[window->leader];
    double volume = volume_of(region, asked);
    AeBounds box[AE_MAX_RANK];
    Move move;
    if (volume > region->window)
        return false;
    AE_WORK((ae_index)region->rank * 4 * WINDOW_CYCLES, 0);
    copy_box(region, box, asked);
    widen(spe, region, box);
    if (!is_worth_following(spe, window, box, volume < few_elements(region), &move))
        return false;
    bool fills = reads || (window->is_open && window->is_filled && move.is_near);
    window->streak = 0;
    if (!can_take(region, box, fills) || is_column(spe, region, box, move))
        return false;
    AE_WORK(MOVE_CYCLES, 0);
    ae_window_close(spe, window);
    if (window->in_cache) {
        ae_cache_empty(spe);
        ae_puts_complete(spe);
    }
    window->in_cache = false;
    window->is_filled = fills;
    window->is_on_trial = volume < few_elements(region);
    window->travelled = window->uses = 0;
    set_pace(region, window, box, move);
    if (window->move.is_near && window->is_on_trial)
        ae_window_extend(spe, window, box);
    ae_window_aim(spe, window, box);
    ae_window_advance(spe, window);
    return true;
}

/* Before a slide on trial. False if most of what it fetches goes unused. */
static bool may_go_on(const AeSpe *spe, Window *window)
{
    const JobRegion *region = &spe->regions[window->leader];
    if (window->is_filled && window->travelled > window->uses * MOST_BYTES_FOR_A_USE)
        return false;
    window->travelled += (ae_index)volume_of(region, spe->fresh + region->bounds) * width_of(region, region->members);
    if (window->travelled > TRIAL_BYTES) {
        window->is_on_trial = false;
        window->patience = first_patience(region);
    }
    return true;
}

/* Whether the window holds the box, once it has slid to its next place if need be. */
static bool slides_over(AeSpe *spe, Window *window, const AeBounds *box, bool reads)
{
    const JobRegion *region = &spe->regions[window->leader];
    if (!window->is_open || (reads && !window->is_filled))
        return false;
    window->uses += length_of(box[region->rank - 1]);
    AE_WORK((ae_index)region->rank * WINDOW_CYCLES, 0);
    if (holds(region, box_of(spe, NOW, window->leader), box))
        return true;
    AE_WORK((ae_index)region->rank * WINDOW_CYCLES, 0);
    if (!window->is_ahead || !holds(region, box_of(spe, NEXT, window->leader), box))
        return false;
    AE_WORK(MOVE_CYCLES, 0);
    if (window->is_on_trial && !may_go_on(spe, window)) {
        ae_window_close(spe, window);
        return false;
    }
    ae_window_advance(spe, window);
    return true;
}

bool ae_window(AeSpe *spe, int number, bool reads, ae_index turns, int accesses, const ae_index *bounds)
{
    const JobRegion *region = &spe->regions[number];
    Window *window = spe->states[number].window;
    if (!window)
        return ae_is_resident(spe, number);
    AeBounds box[AE_MAX_RANK];
    for (int d = 0; d < region->rank; d++, bounds += 2)
        box[d] = overlap_of((AeBounds){bounds[0], bounds[1]}, spe->tile_boxes[NOW][region->bounds + d]);
    double volume = volume_of(region, box);
    return volume > 0 &&
           (slides_over(spe, window, box, reads) ||
            (volume <= (double)turns * accesses * MOST_WASTE + SHORT_ROW && jump(spe, window, box, reads)));
}

static void point_box(const JobRegion *region, const ae_index *indices, AeBounds *box)
{
    for (int d = 0; d < region->rank; d++)
        box[d] = (AeBounds){indices[d], indices[d]};
}

bool ae_window_holds(AeSpe *spe, int number, const ae_index *indices, bool reads)
{
    AeBounds box[AE_MAX_RANK];
    point_box(&spe->regions[number], indices, box);
    return slides_over(spe, spe->states[number].window, box, reads);
}

bool ae_window_follows(AeSpe *spe, int number, const ae_index *indices, bool reads, bool is_cached)
{
    const JobRegion *region = &spe->regions[number];
    Window *window = spe->states[number].window;
    bool is_written = region->use & AE_USE_WRITTEN;
    AeBounds box[AE_MAX_RANK] = {0};
    point_box(region, indices, box);
    if ((!is_cached || window->chances || (is_written && window->is_open)) && jump(spe, window, box, reads))
        return true;
    if (!is_written || window->in_cache)
        return false;
    /* What is written has one home at a time. Lines that were fetched for its neighbours may be stale. */
    ae_window_close(spe, window);
    if (window->has_put) {
        ae_puts_complete(spe);
        ae_cache_empty(spe);
    }
    window->has_put = false;
    window->in_cache = true;
    return false;
}
