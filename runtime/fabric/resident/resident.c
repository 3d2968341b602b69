/* What a PE does for the control that it runs: gets its orders, keeps its halos fresh, and runs its tiles. */
#include "resident.h"

#include <string.h>

static size_t aligned(size_t bytes)
{
    return (bytes + _Alignof(max_align_t) - 1) / _Alignof(max_align_t) * _Alignof(max_align_t);
}

enum { HOLDINGS, READINGS, VIEWS, PARTIALS, CELLS, SECTIONS };

/* Returns the end of the last. */
static size_t lay_out(const Stay *stay, size_t offsets[SECTIONS])
{
    const size_t bytes[SECTIONS] = {(size_t)stay->field_count * sizeof(Holding),
                                    (size_t)stay->use_count * sizeof(Reading),
                                    (size_t)stay->most_regions * sizeof(AeView), (size_t)stay->most_totals_bytes,
                                    (size_t)stay->cell_capacity * sizeof(Cell)};
    size_t end = 0;
    for (int i = 0; i < SECTIONS; end += aligned(bytes[i++]))
        offsets[i] = end;
    return end;
}

size_t ae_resident_bytes(const Stay *stay)
{
    size_t offsets[SECTIONS];
    return lay_out(stay, offsets);
}

static void multicast(const AeResident *resident, int axis, AeBlock block)
{
    if (resident->stay->folded)
        ae_broadcast(resident->pe, &resident->stay->mesh, block);
    else
        ae_multicast(resident->pe, &resident->stay->mesh, axis, block);
}

/* A position's table is loaded into the first PE of the line that shares it. */
static const Word *receive_table(const AeResident *resident, int axis)
{
    Word *words = ae_symbol(resident->pe, TABLE(axis));
    if (!resident->stay->folded || axis == ALONG_Y)
        multicast(resident, 1 - axis, ae_run(words, (size_t)resident->stay->word_count[axis] * sizeof *words));
    return words;
}

static void open_holding(const AeResident *resident, const Field *field, Holding *holding)
{
    ae_index elements = 1;
    for (int d = field->kept.array.rank - 1; d >= 0; d--) {
        holding->first[d] = field->extent[d].first;
        holding->length[d] = (int32_t)span_length(field->extent[d]);
        for (int axis = 0; axis < FABRIC_AXES; axis++)
            if (field->dimension[axis] == d) {
                holding->first[d] = resident->words[axis][field->word[axis] + HELD_FIRST];
                holding->length[d] = (int32_t)resident->words[axis][field->word[axis] + HELD_LENGTH];
            }
        holding->pitch[d] = elements;
        elements *= holding->length[d];
        ae_charge(resident->pe, AE_INTEGER_MULTIPLY + 3LL * AE_SCALAR);
    }
    holding->data = ae_symbol(resident->pe, field->symbol);
    holding->stored = (bool *)holding->data + elements * field->kept.array.bytes;
    holding->version = 1;
}

static Holding *holding_of(const AeResident *resident, const Use *use)
{
    return &resident->holdings[field_number(resident->stay, use->field)];
}

static void find_origin(const AeResident *resident, const Use *use)
{
    const Holding *holding = holding_of(resident, use);
    for (int d = 0; d < use->field->kept.array.rank; d++) {
        resident->readings[use->number].origin +=
            (use->shift[d] + use->wrap_shift[d] - holding->first[d]) * holding->pitch[d];
        ae_charge(resident->pe, AE_INTEGER_MULTIPLY + 2LL * AE_SCALAR);
    }
}

/* The socket on which a position sends to the next. */
static int forward_socket(const Stay *stay, int axis, int position)
{
    if (!stay->folded)
        return 2 * axis;
    int width = stay->mesh.width;
    return position % width == width - 1 ? SOCKET_UP : position / width % 2 ? SOCKET_LEFT : SOCKET_RIGHT;
}

/* The box that moves along an axis. Along x that is what the PE owns along y; along y, all that it now has along x.
 * False if the PE's line has no part in it. */
static bool find_patch(const AeResident *resident, const Use *use, int axis, Patch *patch)
{
    const Field *field = use->field;
    const Holding *holding = holding_of(resident, use);
    *patch = (Patch){.data = holding->data, field->kept.array.bytes, field->kept.array.rank, holding->pitch};
    int other = 1 - axis, across = field->dimension[other];
    for (int d = 0; d < patch->rank; d++)
        if (d != across && d != field->dimension[axis])
            patch->pieces[d] =
                (Piece){(int32_t)(use->used[d].first - holding->first[d]), (int32_t)span_length(use->used[d])};
    ae_charge(resident->pe, 6LL * AE_SCALAR);
    if (across == NONE)
        return resident->position[other] == 0 || (axis == ALONG_Y && use->multicast[ALONG_X]);
    if (axis == ALONG_Y)
        return (patch->pieces[across] = word_piece(resident->words[other][use->word[other]])).length;
    Piece owned = word_piece(resident->words[other][field->word[other] + OWNED_PIECE]);
    AeSpan used = {use->used[across].first - holding->first[across], use->used[across].last - holding->first[across]};
    AeSpan both = spans_met(used, (AeSpan){owned.offset, owned.offset + owned.length - 1});
    patch->pieces[across] = (Piece){(int32_t)both.first, (int32_t)span_length(both)};
    return !span_is_empty(both);
}

void ae_shift_sockets(const AeResident *resident, int axis, int sockets[SHIFTS])
{
    int position = resident->position[axis];
    sockets[SEND_FORWARDS] = forward_socket(resident->stay, axis, position);
    sockets[RECEIVE_FORWARDS] = forward_socket(resident->stay, axis, position ? position - 1 : position);
    sockets[SEND_BACK] = sockets[RECEIVE_FORWARDS] ^ 1;
    sockets[RECEIVE_BACK] = sockets[SEND_FORWARDS] ^ 1;
}

static void complete(const AeResident *resident, const Use *use, int axis)
{
    int dimension = use->field->dimension[axis], sockets[SHIFTS];
    bool has_ghosts =
        dimension != NONE && (use->period[dimension] || (use->far.distance && use->far.dimension == dimension));
    Patch patch;
    if (!(use->multicast[axis] || use->rounds[axis] || has_ghosts) || !find_patch(resident, use, axis, &patch))
        return;
    if (use->multicast[axis])
        multicast(resident, axis, ae_patch_block(resident->pe, &patch));
    if (has_ghosts)
        ae_refresh_ghosts(resident, use, axis, dimension, &patch);
    ae_shift_sockets(resident, axis, sockets);
    for (ptrdiff_t round = 0; round < use->rounds[axis]; round++)
        ae_shift(resident->pe, patch, dimension, resident->words[axis] + use->word[axis] + 1 + SHIFTS * round, sockets);
}

/* Each PE adds zeros for what it does not own. */
static void gather(const AeResident *resident, const Use *use)
{
    const Holding *holding = holding_of(resident, use);
    AePe *pe = resident->pe;
    ae_index slab = holding->pitch[0] * use->field->kept.array.bytes;
    Piece owned = word_piece(resident->words[ALONG_X][use->field->word[ALONG_X] + OWNED_PIECE]);
    AeSpan all = {use->used[0].first - holding->first[0], use->used[0].last - holding->first[0]};
    const AeSpan others[] = {{all.first, owned.offset - 1}, {owned.offset + owned.length, all.last}};
    for (int i = 0; i < 2; i++) {
        AeSpan span = spans_met(all, others[i]);
        if (span_is_empty(span))
            continue;
        memset(holding->data + span.first * slab, 0, (size_t)(span_length(span) * slab));
        ae_charge_vector(pe, parts(span_length(span) * slab, AE_WAVELET_BYTES), AE_WIDTH_WORD);
    }
    AeBlock block = ae_run(holding->data + all.first * slab, (size_t)(span_length(all) * slab));
    void *spare = ae_reserve(pe, block.bytes);
    ae_reduce(pe, &resident->stay->mesh, block, spare, NULL, NULL);
    ae_release(pe, spare);
    ae_broadcast(pe, &resident->stay->mesh, block);
}

/* Along the dimensions that are not cut, and so before the others, which then carry these ghosts with them. */
static void refresh_local_ghosts(const AeResident *resident, const Use *use)
{
    const Field *field = use->field;
    const Holding *holding = holding_of(resident, use);
    Patch all = {.data = holding->data, field->kept.array.bytes, field->kept.array.rank, holding->pitch};
    for (int d = 0; d < all.rank; d++) {
        all.pieces[d] = (Piece){0, holding->length[d]};
        if (!holding->length[d])
            return;
    }
    for (int d = 0; d < all.rank; d++)
        if (use->period[d] && d != field->dimension[ALONG_X] && d != field->dimension[ALONG_Y])
            ae_refresh_ghosts(resident, use, NONE, d, &all);
}

static void refresh_halos(const AeResident *resident, const Phase *phase)
{
    FOR_EACH_USE (use, phase) {
        if (!use_is(use, AE_REGION_READ))
            continue;
        uint32_t *seen = &resident->readings[use->number].version, version = holding_of(resident, use)->version;
        ae_charge(resident->pe, 3LL * AE_SCALAR);
        if (*seen != version && use->gathered)
            gather(resident, use);
        if (*seen != version && use->field->has_ghosts)
            refresh_local_ghosts(resident, use);
        for (int axis = 0; *seen != version && axis < FABRIC_AXES; axis++)
            complete(resident, use, axis);
        *seen = version;
    }
}

static void open_views(const AeResident *resident, const Phase *phase)
{
    FOR_EACH_USE (use, phase) {
        AeView *view = &resident->views[use - phase->uses];
        *view = (AeView){.data = resident->views, .stored = (bool *)resident->views};
        if (!use->field)
            continue;
        const Holding *holding = holding_of(resident, use);
        *view = (AeView){.data = holding->data, holding->stored, resident->readings[use->number].origin};
        for (int d = 0; d < use->field->kept.array.rank; d++)
            if (use->along[d] != NONE)
                view->pitch[use->along[d]] = holding->pitch[d];
        ae_charge(resident->pe, (2LL + use->kept.array.rank) * AE_SCALAR);
    }
}

/* False if the PE has no iterations. */
static bool find_tile(const AeResident *resident, const Phase *phase, AeTile *tile)
{
    *tile = ae_whole_tile(phase);
    for (int axis = 0; axis < FABRIC_AXES; axis++) {
        const Track *track = &phase->tracks[axis];
        const Word *words = resident->words[axis] + track->word;
        ae_charge(resident->pe, 4LL * AE_SCALAR);
        if (words[1] <= words[0])
            return false;
        if (track->axis != NONE) {
            tile->first[track->axis] = words[0];
            tile->end[track->axis] = words[1];
        }
    }
    return true;
}

/* A tile's partial results include the identity that the totals start from. */
static void run_tile(const AeResident *resident, const Phase *phase, const AeCue *cue, const AeTile *tile, void *totals)
{
    open_views(resident, phase);
    ae_execute_strips(resident->pe, cue->stage, cue->inputs, tile, phase->strips, resident->views, totals,
                      resident->partials);
}

void ae_resident_give_up(AeResident *resident)
{
    ae_serve(resident->pe, SOCKET_RIGHT, NULL);
}

static const Phase *find_phase(AeResident *resident, const AeCue *cue)
{
    for (int i = 0; i < resident->stay->phase_count; i++) {
        const Phase *phase = resident->stay->phases[i];
        if (phase->cue.stage != cue->stage)
            continue;
        int same = 0;
        while (same < cue->key_length && cue->key[same] == resident->keys[phase->key_word + same])
            same++;
        ae_charge(resident->pe, 2LL * AE_SCALAR * (same + 1));
        if (same == cue->key_length) {
            resident->outcome->has_run[i / 32] |= 1U << i % 32;
            return phase;
        }
    }
    ae_resident_give_up(resident);
    __builtin_unreachable();
}

void ae_resident_stage(AeResident *resident, const AeCue *cue, void *totals)
{
    const Phase *phase = find_phase(resident, cue);
    if (phase->empty)
        return;
    refresh_halos(resident, phase);
    AeTile tile;
    bool runs = find_tile(resident, phase, &tile);
    if (runs)
        run_tile(resident, phase, cue, &tile, totals);
    FOR_EACH_USE (use, phase)
        if (use_is(use, AE_REGION_WRITTEN)) {
            holding_of(resident, use)->version++;
            ae_charge(resident->pe, AE_SCALAR);
        }
    if (!cue->stage->merge)
        return;
    /* The totals of a single tile are not merged but copied, so the other PEs must add nothing. */
    AeBlock block = ae_run(totals, (size_t)cue->stage->totals_bytes);
    if (!phase->band.rank && !runs)
        memset(totals, 0, block.bytes);
    ae_reduce(resident->pe, &resident->stay->mesh, block, resident->partials,
              phase->band.rank ? cue->stage->merge : NULL, cue->inputs);
    ae_broadcast(resident->pe, &resident->stay->mesh, block);
}

static void move_in(AeResident *resident)
{
    const Stay *stay = resident->stay;
    AePe *pe = resident->pe;
    size_t offsets[SECTIONS];
    char *memory = ae_reserve(pe, lay_out(stay, offsets));
    resident->holdings = (Holding *)(memory + offsets[HOLDINGS]);
    resident->readings = (Reading *)(memory + offsets[READINGS]);
    resident->views = (AeView *)(memory + offsets[VIEWS]);
    resident->partials = memory + offsets[PARTIALS];
    resident->cells = (Cell *)(memory + offsets[CELLS]);
    for (int axis = 0; axis < FABRIC_AXES; axis++) {
        resident->position[axis] = position_of(stay, axis, pe->x, pe->y);
        resident->words[axis] = receive_table(resident, axis);
    }
    for (int i = 0; i < stay->field_count; i++)
        open_holding(resident, stay->fields[i], &resident->holdings[i]);
    for (int i = 0; i < stay->phase_count; i++)
        FOR_EACH_USE (use, stay->phases[i])
            if (use->field)
                find_origin(resident, use);
}

void ae_resident_main(AePe *pe)
{
    const Stay *stay = pe->parameters;
    char *common = ae_symbol(pe, COMMON);
    AeResident resident = {
        .pe = pe, stay, .keys = (const Word *)common, .outcome = (Outcome *)(common + outcome_offset(stay))};
    ae_broadcast(pe, &stay->mesh, ae_run(common, outcome_offset(stay)));
    move_in(&resident);
    stay->residence->control(pe, &resident, common + state_offset(stay));
    ae_resident_flush(&resident);
    resident.outcome->finished = true;
}
