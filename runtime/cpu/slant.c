/* Slants a queued launch against the earlier ones, so that no dependence points backwards on any level. */
#include "runtime/cpu/queued.h"

/* A launch that must lag further behind the one before it has lost that one's data from the cache. */
enum { STEEPEST_STEP = 48 };

typedef struct {
    ae_index first, last;
} Range;

static Range elements_of(const Entry *entry, const AeReach *reach)
{
    if (!reach->scale)
        return (Range){reach->least, reach->most};
    const AeAxis *axis = &entry->band.axes[reach->axis];
    return (Range){reach->scale * axis->first + reach->least, reach->scale * (axis->end - 1) + reach->most};
}

/* Two touches of one array, of which at least one writes. */
typedef struct {
    const Entry *entries[2]; /* the earlier first */
    const AeTouch *touches[2];
    int rank;
    Range shared[AE_LEVELS]; /* the elements that both may touch */
} Conflict;

static bool share_elements(Conflict *conflict)
{
    for (int d = 0; d < conflict->rank; d++) {
        Range a = elements_of(conflict->entries[0], &conflict->touches[0]->reach[d]);
        Range b = elements_of(conflict->entries[1], &conflict->touches[1]->reach[d]);
        conflict->shared[d] = (Range){ae_max(a.first, b.first), ae_min(a.last, b.last)};
        if (conflict->shared[d].first > conflict->shared[d].last)
            return false;
    }
    return true;
}

static bool follows(const Conflict *conflict, int side, int d, int level)
{
    const AeReach *reach = &conflict->touches[side]->reach[d];
    return reach->scale && reach->axis == conflict->entries[side]->axes[level];
}

/* The iterations of one side, on a level, that may touch the shared elements. */
static Range iterations_of(const Conflict *conflict, int side, int level)
{
    Range range = {ae_entry_first(conflict->entries[side], level), ae_entry_end(conflict->entries[side], level) - 1};
    for (int d = 0; d < conflict->rank; d++) {
        const AeReach *reach = &conflict->touches[side]->reach[d];
        if (!follows(conflict, side, d, level))
            continue;
        range.first = ae_max(range.first, -ae_floor_divide(reach->most - conflict->shared[d].first, reach->scale));
        range.last = ae_min(range.last, ae_floor_divide(conflict->shared[d].last - reach->least, reach->scale));
    }
    return range;
}

/* The most by which an earlier iteration can be ahead of a later one that touches the same element. */
static ae_index greatest_lead(const Conflict *conflict, int level)
{
    ae_index lead = iterations_of(conflict, 0, level).last - iterations_of(conflict, 1, level).first;
    for (int d = 0; d < conflict->rank; d++) {
        const AeReach *earlier = &conflict->touches[0]->reach[d], *later = &conflict->touches[1]->reach[d];
        if (follows(conflict, 0, d, level) && follows(conflict, 1, d, level) && earlier->scale == later->scale)
            lead = ae_min(lead, ae_floor_divide(later->most - earlier->least, later->scale));
    }
    return lead;
}

static void follow(const Queued *queued, const Entry *earlier, Entry *entry)
{
    for (const AeTouch *first = earlier->touches; first < earlier->touches + earlier->touch_count; first++)
        for (const AeTouch *second = entry->touches; second < entry->touches + entry->touch_count; second++) {
            if (first->array != second->array || !(first->writes || second->writes))
                continue;
            Conflict conflict = {{earlier, entry}, {first, second}, queued->arrays[first->array].rank, {{0, 0}}};
            if (!share_elements(&conflict))
                continue;
            for (int level = 0; level < AE_LEVELS; level++)
                entry->shift[level] =
                    ae_max(entry->shift[level], earlier->shift[level] + greatest_lead(&conflict, level));
        }
}

static bool touch_alike(const AeTouch *a, const AeTouch *b, int rank)
{
    bool alike = a->array == b->array && a->writes == b->writes;
    for (const AeReach *own = a->reach, *other = b->reach; alike && own < a->reach + rank; own++, other++)
        alike = own->axis == other->axis && own->scale == other->scale && own->least == other->least &&
                own->most == other->most;
    return alike;
}

static bool outdoes(const Queued *queued, const Entry *entry, const Entry *earlier)
{
    bool alike = entry->stage == earlier->stage && entry->touch_count == earlier->touch_count;
    for (int i = 0; alike && i < entry->touch_count; i++)
        alike = touch_alike(&entry->touches[i], &earlier->touches[i], queued->arrays[entry->touches[i].array].rank);
    for (int axis = 0; alike && axis < entry->band.rank; axis++)
        alike = entry->band.axes[axis].first == earlier->band.axes[axis].first &&
                entry->band.axes[axis].end == earlier->band.axes[axis].end;
    for (int level = 0; alike && level < AE_LEVELS; level++)
        alike = entry->axes[level] == earlier->axes[level] && entry->shift[level] >= earlier->shift[level];
    return alike;
}

bool ae_slant(Queued *queued, int count, Entry *entry)
{
    ae_index latest[AE_LEVELS] = {0};
    for (const Entry *earlier = queued->entries; earlier < queued->entries + count; earlier++) {
        if (earlier->is_outdone)
            continue;
        follow(queued, earlier, entry);
        for (int level = 0; level < AE_LEVELS; level++)
            if (earlier->axes[level] >= 0)
                latest[level] = ae_max(latest[level], earlier->shift[level]);
    }
    bool is_outermost = true;
    for (int level = AE_LEVELS - 1; level >= 0; level--) {
        if (entry->axes[level] < 0)
            continue;
        bool is_steep = entry->shift[level] - latest[level] > STEEPEST_STEP;
        if (is_steep && is_outermost && !queued->uncut[level])
            return false;
        queued->uncut[level] |= is_steep;
        is_outermost = false;
    }
    for (Entry *earlier = queued->entries; earlier < queued->entries + count; earlier++)
        earlier->is_outdone = earlier->is_outdone || outdoes(queued, entry, earlier);
    return true;
}
