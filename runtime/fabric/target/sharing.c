/* Finds the multicasts and shifts of a line of PEs from their boxes themselves, so ragged tiles, clipped borders,
 * uneven halos and reversed subscripts need no cases of their own. */
#include "sharing.h"

static AeSpan *box_of(const Line *line, int i)
{
    return line->boxes + i * line->box_step;
}

static Share *share_of(const Line *line, int i)
{
    return line->shares + i * line->step;
}

static bool is_empty(const AeSpan *box, int rank)
{
    for (int d = 0; d < rank; d++)
        if (box[d].last < box[d].first)
            return true;
    return false;
}

static bool same_but_for(const AeSpan *a, const AeSpan *b, int rank, int dimension)
{
    for (int d = 0; d < rank; d++)
        if (d != dimension && (a[d].first != b[d].first || a[d].last != b[d].last))
            return false;
    return true;
}

static bool try_multicast(const Line *line)
{
    for (int i = 1; i < line->length; i++)
        if (!same_but_for(box_of(line, 0), box_of(line, i), line->rank, MODE_NONE))
            return false;
    if (line->length == 1 || line->rank == 0 || is_empty(box_of(line, 0), line->rank))
        return true;
    for (int i = 0; i < line->length; i++) {
        share_of(line, i)->mode = MODE_MULTICAST;
        if (i > 0)
            box_of(line, i)[0] = (AeSpan){0, -1};
    }
    return true;
}

/* Whether the box of PE i overlaps the one before it, and differs from it only by lying further along `dimension`. */
static bool follows(const Line *line, int i, int dimension, bool rising)
{
    const AeSpan *low = box_of(line, rising ? i - 1 : i), *high = box_of(line, rising ? i : i - 1);
    return same_but_for(low, high, line->rank, dimension) && !is_empty(low, line->rank) &&
           !is_empty(high, line->rank) && low[dimension].first <= high[dimension].first &&
           low[dimension].last <= high[dimension].last && high[dimension].first <= low[dimension].last;
}

/* The first pair of different boxes that overlap decides. */
static int find_dimension(const Line *line, bool *rising)
{
    for (int i = 1; i < line->length; i++)
        for (int d = 0; d < line->rank; d++) {
            *rising = follows(line, i, d, true);
            if (*rising != follows(line, i, d, false))
                return d;
        }
    return MODE_NONE;
}

/* Neighbours divide what they both need in the middle. */
static void form_chains(const Line *line, int dimension, bool rising)
{
    for (int i = 0; i < line->length; i++) {
        Share *share = share_of(line, i);
        share->mode = dimension;
        share->needed = share->owned = box_of(line, i)[dimension];
        if (i == 0 || !follows(line, i, dimension, rising))
            continue;
        Share *previous = share_of(line, i - 1), *low = rising ? previous : share, *high = rising ? share : previous;
        share->before = previous->before + 1;
        high->owned.first = high->needed.first + (low->needed.last + 1 - high->needed.first) / 2;
        low->owned.last = high->owned.first - 1;
    }
    for (int i = line->length - 1; i > 0; i--)
        if (share_of(line, i)->before)
            share_of(line, i - 1)->after = share_of(line, i)->after + 1;
}

AeSpan ae_share_passed(const Share *share, ptrdiff_t step, int round)
{
    int ahead = step > 0 ? share->after : share->before, behind = step > 0 ? share->before : share->after;
    if (!ahead || behind < round)
        return (AeSpan){0, -1};
    AeSpan owned = share[-round * step].owned, needed = share[step].needed;
    return (AeSpan){ae_max(owned.first, needed.first), ae_min(owned.last, needed.last)};
}

/* Counts no further than `most_rounds` + 1. */
static int count_rounds(const Line *line, int most_rounds)
{
    int rounds = 0;
    for (int i = 0; i < line->length; i++) {
        const Share *share = share_of(line, i);
        for (int round = rounds; round <= ae_max(share->before, share->after) && rounds <= most_rounds; round++) {
            AeSpan forwards = ae_share_passed(share, line->step, round),
                   back = ae_share_passed(share, -line->step, round);
            if (forwards.first <= forwards.last || back.first <= back.last)
                rounds = round + 1;
        }
    }
    return rounds;
}

static void share_nothing(const Line *line)
{
    for (int i = 0; i < line->length; i++)
        *share_of(line, i) = (Share){.mode = MODE_NONE};
}

int ae_share_line(const Line *line, int most_rounds)
{
    share_nothing(line);
    bool rising = true;
    int dimension = try_multicast(line) ? MODE_NONE : find_dimension(line, &rising);
    if (dimension == MODE_NONE)
        return 0;
    form_chains(line, dimension, rising);
    int rounds = count_rounds(line, most_rounds);
    if (rounds > most_rounds) {
        share_nothing(line);
        return 0;
    }
    for (int i = 0; i < line->length; i++)
        box_of(line, i)[dimension] = share_of(line, i)->owned;
    return rounds;
}
