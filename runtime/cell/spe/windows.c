/* Streams a region through a view that slides while a tile runs. A window starts as just the box that was asked for.
 * Once requests are seen to move along one dimension it grows, and its next place is fetched ahead. */
#include "spe.h"

enum {
    FEW_ELEMENTS = 32, /* at the most. Fewer are left to the cache, until enough misses in a row have moved along */
    SHORT_ROW = 256,   /* elements: such a row is taken whole */
    THIN_ROW = 32,     /* bytes: a column of such rows is left to the cache, which keeps the next columns too */
    FIRST_STEP = 128,  /* elements */
    MOST_WASTE = 4,    /* elements of a box for each access */
    TRIAL_BYTES = 16 << 10, /* a shorter stream might as well be in the cache, in case it comes round again */
    MOST_BYTES_FOR_A_USE = 64,
};

typedef struct {
    int dimension;
    int direction; /* 1 or -1; 0 if the box lies within the one before */
    bool is_near;
} Move;

struct Window {
    Fetch fetch;
    int leader;
    bool is_open, is_ahead; /* the views hold their boxes; and the next ones are planned */
    bool is_filled;         /* with what memory held, and not only with what has been stored since */
    bool is_on_trial;       /* it was opened for few elements, and has not yet shown that it beats the cache */
    bool in_cache;          /* which may hold some of the region */
    bool has_put;           /* since the cache was its home; the last puts, from `left`, may be in flight */
    Move move;
    ae_index kept, step, most; /* along that dimension: what the next place shares, what it adds, and the capacity */
    ae_index streak, patience; /* how many have, and how many are enough: that doubles when it proves wrong */
    ae_index travelled, uses;  /* since it last jumped: bytes, and elements asked for */
    AeBounds missed[AE_MAX_RANK], left[AE_MAX_RANK];
};

_Static_assert(sizeof(Window) + 4 * (size_t)QUADWORD <= WINDOW_STATE_BYTES, "the PPE counts on this");

static int few_elements(const JobRegion *region)
{
    return ae_min_int(region->window / 8, FEW_ELEMENTS);
}

static int first_patience(const JobRegion *region)
{
    return few_elements(region) / 8;
}

void ae_window_start(AeSpe *spe, int leader)
{
    const JobRegion *region = &spe->regions[leader];
    Window *window = ae_local_reserve(spe, sizeof *window);
    *window = (Window){.leader = leader, .patience = first_patience(region)};
    ae_fetch_start(spe, &window->fetch, region->window_gets,
                   TAG_WINDOWS + (unsigned)leader % (AE_MFC_TAGS - TAG_WINDOWS));
    for (int member = 0; member < region->members; member++)
        spe->states[leader + member].window = window;
}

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

static bool meet(const JobRegion *region, const AeBounds *a, const AeBounds *b)
{
    bool met = true;
    for (int d = 0; d < region->rank; d++)
        met &= length_of(overlap_of(a[d], b[d])) > 0;
    return met;
}

/* Sent at once, so that whatever is put next waits for these. */
static void put_stored(AeSpe *spe, Window *window)
{
    const JobRegion *region = &spe->regions[window->leader];
    if (!(region->use & AE_USE_WRITTEN))
        return;
    if (window->has_put)
        ae_puts_complete(spe);
    ae_put_views(spe, window->leader);
    ae_batch_send(&spe->puts);
    copy_box(region, window->left, box_of(spe, NOW, window->leader));
    window->has_put = true;
}

static void close_window(AeSpe *spe, Window *window)
{
    if (window->is_open)
        put_stored(spe, window);
    ae_fetch_abandon(spe, &window->fetch);
    if (window->is_on_trial && window->patience < INT32_MAX &&
        spe->regions[window->leader].window >= LEAST_WINDOW_ELEMENTS)
        window->patience += window->patience + 1;
    window->is_open = window->is_ahead = window->is_on_trial = false;
}

/* Makes `box` the next place, and starts its gets. */
static void aim(AeSpe *spe, Window *window, const AeBounds *box)
{
    const JobRegion *region = &spe->regions[window->leader];
    for (int number = window->leader; number < window->leader + region->members; number++) {
        copy_box(region, box_of(spe, NEXT, number), box);
        ae_view_plan(spe, number, window->is_open && window->is_filled);
    }
    window->is_ahead = true;
    if (!window->is_filled)
        return;
    if (window->has_put && meet(region, window->left, spe->fresh + region->bounds))
        ae_puts_complete(spe);
    spe->states[window->leader].fetcher = &window->fetch;
    ae_fetch_send(spe, &window->fetch);
}

static bool can_take(const JobRegion *region, const AeBounds *box, bool fills)
{
    return !fills || !(region->use & USE_UNSURE) || box_exists(region, box);
}

/* Adds `step` at the leading end, as far as the tile goes. False if that adds nothing, or too much. */
static bool extend(const AeSpe *spe, const Window *window, AeBounds *box)
{
    const JobRegion *region = &spe->regions[window->leader];
    AeBounds *along = &box[window->move.dimension], before = *along;
    AeBounds limit = spe->tile_boxes[NOW][region->bounds + window->move.dimension];
    ae_index step = ae_min(window->step, window->most - length_of(before));
    if (window->move.direction > 0)
        along->last = ae_min(before.last + step, limit.last);
    else
        along->first = ae_max(before.first - step, limit.first);
    if (length_of(*along) > length_of(before) && can_take(region, box, window->is_filled))
        return true;
    *along = before;
    return false;
}

static void look_ahead(AeSpe *spe, Window *window)
{
    AeBounds box[AE_MAX_RANK], *along = &box[window->move.dimension];
    copy_box(&spe->regions[window->leader], box, box_of(spe, NOW, window->leader));
    if (window->move.direction > 0)
        along->first = ae_max(along->first, along->last + 1 - window->kept);
    else
        along->last = ae_min(along->last, along->first - 1 + window->kept);
    /* Slowly, so that what is fetched past the end of a stream is a small part of it. */
    window->step = ae_min(window->step + window->step / 4 + 1, window->most);
    if (extend(spe, window, box))
        aim(spe, window, box);
}

static void advance(AeSpe *spe, Window *window)
{
    if (window->is_open)
        put_stored(spe, window);
    for (int member = 0; member < spe->regions[window->leader].members; member++)
        ae_view_advance(spe, window->leader + member);
    ae_fetch_receive(spe, &window->fetch);
    window->is_open = true;
    window->is_ahead = false;
    if (window->move.is_near)
        look_ahead(spe, window);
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
    close_window(spe, window);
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
        extend(spe, window, box);
    aim(spe, window, box);
    advance(spe, window);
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
        close_window(spe, window);
        return false;
    }
    advance(spe, window);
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
    AeBounds box[AE_MAX_RANK];
    point_box(region, indices, box);
    if ((!is_cached || region->window < LEAST_WINDOW_ELEMENTS || (is_written && window->is_open)) &&
        jump(spe, window, box, reads))
        return true;
    if (!is_written || window->in_cache)
        return false;
    /* What is written has one home at a time. Lines that were fetched for its neighbours may be stale. */
    close_window(spe, window);
    if (window->has_put) {
        ae_puts_complete(spe);
        ae_cache_empty(spe);
    }
    window->has_put = false;
    window->in_cache = true;
    return false;
}

void ae_windows_close(AeSpe *spe, bool is_last_tile)
{
    for (int i = 0; i < spe->job->region_count; i += spe->regions[i].members)
        if (spe->states[i].window && (is_last_tile || spe->regions[i].use & (AE_USE_WRITTEN | USE_LATE)))
            close_window(spe, spe->states[i].window);
}
