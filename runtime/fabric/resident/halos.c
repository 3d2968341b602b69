/* Plans what the PEs of a stay read beyond what they own. A block moves one position a round, so the PEs between its
 * owner and its reader hold it too. */
#include "stay.h"

#include <math.h>

enum { MOST_ROUNDS = 64, FORWARDS = 0, BACK = 1 };

static const AeSpan nothing = {0, -1};

/* What a position sends to its neighbour in one direction in a round. */
static AeSpan passed(const Stay *stay, const Use *use, int axis, int position, int direction, int round)
{
    int step = direction == FORWARDS ? 1 : -1, owner = position - round * step, count = stay->positions[axis];
    if (position < 0 || position >= count || position + step < 0 || position + step >= count || owner < 0 ||
        owner >= count)
        return nothing;
    return spans_met(owned_span(use->field, axis, owner), use->wanted[axis][direction][position + step]);
}

static AeSpan received(const Stay *stay, const Use *use, int axis, int position, int direction, int round)
{
    return passed(stay, use, axis, direction == FORWARDS ? position - 1 : position + 1, direction, round);
}

/* Until the blocks that have reached the position cover all that is wanted from that side. */
static int rounds_to(const Stay *stay, const Use *use, int axis, int position, int direction)
{
    AeSpan wanted = use->wanted[axis][direction][position];
    const ae_index *cuts = use->field->cuts[axis];
    int rounds = 0;
    while (!span_is_empty(wanted) && rounds <= MOST_ROUNDS &&
           (direction == FORWARDS
                ? rounds < position && cuts[position - rounds] > wanted.first
                : position + rounds + 1 < stay->positions[axis] && cuts[position + rounds + 1] <= wanted.last))
        rounds++;
    return rounds;
}

static void find_needs(const Stay *stay, const Phase *phase, Use *use, int axis)
{
    int count = stay->positions[axis], dimension = use->field->dimension[axis];
    AeSpan *needed = use->needed[axis] = stay_allocate(stay, count, sizeof *needed);
    for (int p = 0; p < count; p++) {
        AeSpan spans[FIELD_RANK];
        AeTile tile;
        needed[p] = nothing;
        if (!ae_position_tile(phase, axis, p, &tile))
            continue;
        ae_use_spans(phase, use, &tile, false, spans);
        needed[p] = dimension == NONE ? (AeSpan){0, 0} : spans_met(spans[dimension], use->used[dimension]);
        if (dimension != NONE)
            use->field->held[axis][p] = spans_joined(use->field->held[axis][p], needed[p]);
    }
}

static bool plan_shifts(Stay *stay, Use *use, int axis)
{
    int count = stay->positions[axis];
    AeSpan **wanted = use->wanted[axis];
    for (int direction = FORWARDS; direction <= BACK; direction++)
        wanted[direction] = stay_allocate(stay, count, sizeof(AeSpan));
    for (int p = 0, back = count - 1; p < count; p++, back--) {
        wanted[BACK][p] = spans_joined(use->needed[axis][p], p ? wanted[BACK][p - 1] : nothing);
        wanted[FORWARDS][back] = spans_joined(use->needed[axis][back], p ? wanted[FORWARDS][back + 1] : nothing);
    }
    for (int p = 0; p < count; p++)
        for (int direction = FORWARDS; direction <= BACK; direction++) {
            int rounds = rounds_to(stay, use, axis, p, direction);
            if (rounds > MOST_ROUNDS)
                return ae_stay_refuse(stay, "'%s' is read too far from its owners", use->kept.array.name);
            use->rounds[axis] = (int)ae_max(use->rounds[axis], rounds);
            for (int round = 0; round < rounds; round++)
                use->field->held[axis][p] =
                    spans_joined(use->field->held[axis][p], received(stay, use, axis, p, direction, round));
        }
    for (int along = 0; (use->rounds[axis] || use->field->has_ghosts) && along < FABRIC_AXES; along++)
        stay->mesh.shifts[along] |= stay->folded || along == axis;
    return true;
}

/* Slabs that a long snake of PEs wants from all along it go up the tree and are broadcast, which takes no rounds. */
static bool plan_gathering(Stay *stay, Use *use)
{
    Field *field = use->field;
    int count = stay->positions[ALONG_X], farthest = 0;
    if (!stay->folded || field->dimension[ALONG_X] != 0 || field->has_ghosts)
        return false;
    for (int p = 0; p < count; p++) {
        AeSpan needed = use->needed[ALONG_X][p];
        if (!span_is_empty(needed))
            farthest = (int)ae_max(farthest, ae_max(p - owner_of(field, ALONG_X, count, needed.first),
                                                    owner_of(field, ALONG_X, count, needed.last) - p));
    }
    if (farthest <= MOST_ROUNDS)
        return false;
    for (int p = 0; p < count; p++)
        field->held[ALONG_X][p] = spans_joined(field->held[ALONG_X][p], use->used[0]);
    stay->mesh.reduces = true;
    return true;
}

static bool plan_use(Stay *stay, const Phase *phase, Use *use, int axis)
{
    find_needs(stay, phase, use, axis);
    use->rounds[axis] = 0;
    use->multicast[axis] = false;
    use->gathered &= axis != ALONG_X;
    if (!use_is(use, AE_REGION_READ))
        return true;
    if (use->field->dimension[axis] == NONE) {
        for (int p = 1; p < stay->positions[axis]; p++)
            use->multicast[axis] |= !span_is_empty(use->needed[axis][p]);
        return true;
    }
    use->gathered = plan_gathering(stay, use);
    if (!use->gathered && !plan_shifts(stay, use, axis))
        return false;
    use->word[axis] = stay->word_count[axis];
    stay->word_count[axis] += 1 + SHIFTS * use->rounds[axis];
    return true;
}

static bool plan_axis(Stay *stay, int axis)
{
    stay->word_count[axis] = 0;
    for (int i = 0; i < stay->field_count; i++) {
        Field *field = stay->fields[i];
        if (field->dimension[axis] == NONE)
            continue;
        field->held[axis] = stay_allocate(stay, stay->positions[axis], sizeof(AeSpan));
        for (int p = 0; p < stay->positions[axis]; p++)
            field->held[axis][p] = owned_span(field, axis, p);
        field->word[axis] = stay->word_count[axis];
        stay->word_count[axis] += FIELD_WORDS;
    }
    for (int i = 0; i < stay->phase_count; i++) {
        stay->phases[i]->tracks[axis].word = stay->word_count[axis];
        stay->word_count[axis] += 2;
        FOR_EACH_USE (use, stay->phases[i])
            if (use->field && !plan_use(stay, stay->phases[i], use, axis))
                return false;
    }
    return true;
}

static Word piece_within(AeSpan held, AeSpan span)
{
    return span_is_empty(span) ? 0
                               : piece_word((Piece){(int32_t)(span.first - held.first), (int32_t)span_length(span)});
}

static void write_use(const Stay *stay, const Use *use, int axis, int position, Word *word)
{
    AeSpan held = use->field->held[axis][position];
    *word++ = piece_within(held, use->needed[axis][position]);
    for (int round = 0; round < use->rounds[axis]; round++, word += SHIFTS)
        for (int direction = FORWARDS; direction <= BACK; direction++) {
            word[SEND_FORWARDS + direction] = piece_within(held, passed(stay, use, axis, position, direction, round));
            word[RECEIVE_FORWARDS + direction] =
                piece_within(held, received(stay, use, axis, position, direction, round));
        }
}

void ae_stay_write_table(const Stay *stay, int axis, int position, Word *words)
{
    for (int i = 0; i < stay->field_count; i++) {
        const Field *field = stay->fields[i];
        if (field->dimension[axis] == NONE)
            continue;
        AeSpan held = field->held[axis][position];
        words[field->word[axis] + HELD_FIRST] = held.first;
        words[field->word[axis] + HELD_LENGTH] = span_length(held);
        words[field->word[axis] + OWNED_PIECE] = piece_within(held, owned_span(field, axis, position));
    }
    for (int i = 0; i < stay->phase_count; i++) {
        const Track *track = &stay->phases[i]->tracks[axis];
        words[track->word] = track->tiles[position].first;
        words[track->word + 1] = track->tiles[position].last + 1;
        FOR_EACH_USE (use, stay->phases[i])
            if (use_is(use, AE_REGION_READ) && use->field->dimension[axis] != NONE)
                write_use(stay, use, axis, position, words + use->word[axis]);
    }
}

static AeSpan longest(const AeSpan *spans, int count)
{
    AeSpan result = spans[0];
    for (int p = 1; p < count; p++)
        result = span_length(spans[p]) > span_length(result) ? spans[p] : result;
    return result;
}

/* The most that any PE holds, with room for two slabs of ghosts on their way. */
static double field_bytes(const Stay *stay, const Field *field)
{
    double bytes = field->kept.array.bytes + field->marked, thinnest = AE_PE_DATA_BYTES;
    for (int d = 0; d < field->kept.array.rank; d++) {
        AeSpan span = field->extent[d];
        for (int axis = 0; axis < FABRIC_AXES; axis++)
            if (field->dimension[axis] == d) {
                span = longest(field->held[axis], stay->positions[axis]);
                thinnest = fmin(thinnest, (double)span_length(span));
            }
        bytes *= (double)span_length(span);
    }
    return bytes + (field->has_ghosts ? 1 + 2 * bytes / thinnest : 0);
}

static bool choose_strips(const Stay *stay, Phase *phase, double room)
{
    AeTile largest = ae_whole_tile(phase);
    for (int axis = 0; axis < FABRIC_AXES; axis++) {
        const Track *track = &phase->tracks[axis];
        if (track->axis != NONE)
            largest.end[track->axis] =
                largest.first[track->axis] + span_length(longest(track->tiles, stay->positions[axis]));
    }
    return phase->empty || ae_choose_strips(phase->cue.stage, phase->cue.inputs, phase->span_count, &largest,
                                            phase->band.rank, room, &phase->strips);
}

bool ae_stay_plan_halos(Stay *stay)
{
    if (!plan_axis(stay, ALONG_X) || !plan_axis(stay, ALONG_Y))
        return false;
    double room = (double)AE_PE_DATA_BYTES -
                  (double)(outcome_offset(stay) + sizeof(Outcome) + ae_resident_bytes(stay)) -
                  (double)(stay->word_count[ALONG_X] + stay->word_count[ALONG_Y]) * sizeof(Word);
    for (int i = 0; i < stay->field_count; i++)
        room -= field_bytes(stay, stay->fields[i]);
    for (int i = 0; i < stay->phase_count; i++)
        FOR_EACH_USE (use, stay->phases[i])
            if (use->gathered && field_bytes(stay, use->field) > room) /* what a child sends */
                return ae_stay_refuse(stay, "'%s' is too large for every PE to have", use->kept.array.name);
    for (int i = 0; i < stay->phase_count; i++)
        if (room < 0 || !choose_strips(stay, stay->phases[i], room))
            return ae_stay_refuse(stay, "the arrays do not fit the memory of the PEs");
    return true;
}
