/* Moves a window: puts what was stored in its old place, and fetches its next one ahead. */
#include "window.h"

enum { TESTED_CHANCES = 2000 };

void ae_window_start(AeSpe *spe, int leader)
{
    const JobRegion *region = &spe->regions[leader];
    Window *window = ae_local_reserve(spe, sizeof *window);
    *window = (Window){.leader = leader, .patience = first_patience(region)};
    window->chances = region->window < LEAST_WINDOW_ELEMENTS ? TESTED_CHANCES : 0;
    ae_fetch_start(spe, &window->fetch, region->window_gets,
                   TAG_WINDOWS + (unsigned)leader % (AE_MFC_TAGS - TAG_WINDOWS));
    for (int member = 0; member < region->members; member++)
        spe->states[leader + member].window = window;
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

void ae_window_close(AeSpe *spe, Window *window)
{
    if (window->is_open)
        put_stored(spe, window);
    ae_fetch_abandon(spe, &window->fetch);
    if (window->chances)
        window->chances--;
    else if (window->is_on_trial && window->patience < INT32_MAX)
        window->patience += window->patience + 1;
    window->is_open = window->is_ahead = window->is_on_trial = false;
}

void ae_window_aim(AeSpe *spe, Window *window, const AeBounds *box)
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

bool ae_window_extend(const AeSpe *spe, const Window *window, AeBounds *box)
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
    if (ae_window_extend(spe, window, box))
        ae_window_aim(spe, window, box);
}

void ae_window_advance(AeSpe *spe, Window *window)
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

void ae_windows_close(AeSpe *spe, bool is_last_tile)
{
    for (int i = 0; i < spe->job->region_count; i += spe->regions[i].members)
        if (spe->states[i].window && (is_last_tile || spe->regions[i].use & (AE_USE_WRITTEN | USE_LATE)))
            ae_window_close(spe, spe->states[i].window);
}
