/* What a PE does around its tile. Regions are completed along x, then along y, so corners are relayed. */
#include "orders.h"
#include "stream.h"

#include <string.h>

/* Where the words of one region lie. */
typedef struct {
    const RegionShape *shape;
    const Word *box;                 /* first and length of each dimension */
    const Word *shares[FABRIC_AXES]; /* mode, owned piece, rounds */
} RegionOrders;

enum { MODE, OWNED, ROUNDS };

static Word *receive_orders(AePe *pe, char *orders)
{
    const Layout *layout = pe->parameters;
    const size_t *sections = layout->sections;
    ae_multicast(pe, &layout->mesh, ALONG_Y, ae_run(orders, sections[REACH_ROW]));
    if (sections[REACH_ONE] > sections[REACH_ROW])
        ae_multicast(pe, &layout->mesh, ALONG_X,
                     ae_run(orders + sections[REACH_ROW], sections[REACH_ONE] - sections[REACH_ROW]));

    Word *words = ae_reserve(pe, (size_t)layout->word_count * sizeof *words);
    size_t next[REACHES];
    memcpy(next, sections, sizeof next);
    for (int i = 0; i < layout->word_count; i++) {
        memcpy(&words[i], orders + next[layout->reaches[i]], sizeof *words);
        next[layout->reaches[i]] += sizeof *words;
    }
    ae_charge(pe, (long long)layout->word_count * AE_SCALAR);
    return words;
}

/* Returns the words after the region's. */
static const Word *find_orders(const RegionShape *shape, const Word *words, RegionOrders *region)
{
    *region = (RegionOrders){.shape = shape, .box = words};
    words += 2 * (ptrdiff_t)shape->rank;
    for (int axis = 0; shape->is_shared && axis < FABRIC_AXES; axis++) {
        region->shares[axis] = words;
        words += ROUNDS + SHIFTS * shape->rounds[axis];
    }
    return words;
}

/* The identity of a sum of reals is -0.0. Symbols start as zeros, which is that of integers. */
static void clear_sums(AePe *pe, const RegionShape *shape, char *data, ae_index elements)
{
    if (shape->kind != AE_REAL && shape->kind != AE_COMPLEX)
        return;
    ae_index part = shape->element_bytes / (shape->kind == AE_COMPLEX ? 2 : 1);
    for (ae_index at = 0; at < elements * shape->element_bytes; at += part)
        if (part == sizeof(float))
            AE_AT(float, data, at) = -0.0F;
        else if (part == sizeof(double))
            AE_AT(double, data, at) = -0.0;
        else
            AE_AT(long double, data, at) = -0.0L;
    ae_charge_vector(pe, elements * shape->element_bytes / AE_WAVELET_BYTES, AE_WIDTH_WORD);
}

static void open_view(AePe *pe, const char *symbol, const RegionOrders *region, AeView *view)
{
    ae_index elements = 1;
    view->origin = 0;
    for (ptrdiff_t d = region->shape->rank - 1; d >= 0; d--) {
        view->pitch[d] = elements;
        view->origin -= region->box[2 * d] * elements;
        elements *= region->box[2 * d + 1];
        ae_charge(pe, 2LL * AE_INTEGER_MULTIPLY + 2LL * AE_SCALAR);
    }
    view->data = ae_symbol(pe, symbol);
    view->stored = (bool *)view->data + elements * region->shape->element_bytes;
    if (region->shape->summed)
        clear_sums(pe, region->shape, view->data, elements);
}

static void complete(AePe *pe, int axis, const RegionOrders *region, const AeView *view)
{
    const Word *share = region->shares[axis], *later = region->shares[ALONG_Y];
    ae_charge(pe, 2LL * AE_SCALAR);
    if (share[MODE] == MODE_NONE)
        return;
    Patch patch = {.data = view->data, region->shape->element_bytes, region->shape->rank, view->pitch};
    for (int d = 0; d < patch.rank; d++)
        patch.pieces[d] = (Piece){0, (int32_t)region->box[2 * d + 1]};
    if (axis == ALONG_X && later[MODE] >= 0)
        patch.pieces[later[MODE]] = word_piece(later[OWNED]);
    const int sockets[SHIFTS] = {2 * axis, 2 * axis + 1, 2 * axis, 2 * axis + 1};
    if (share[MODE] == MODE_MULTICAST)
        ae_multicast(pe, &((const Layout *)pe->parameters)->mesh, axis, ae_patch_block(pe, &patch));
    else
        for (ptrdiff_t round = 0; round < region->shape->rounds[axis]; round++)
            ae_shift(pe, patch, (int)share[MODE], share + ROUNDS + SHIFTS * round, sockets);
}

static AeView *prepare_views(AePe *pe, const Word *words)
{
    const Layout *layout = pe->parameters;
    AeView *views = ae_reserve(pe, (size_t)layout->region_count * sizeof *views);
    for (int axis = 0; axis < FABRIC_AXES; axis++) {
        const Word *next = words;
        for (int i = 0; i < layout->region_count; i++) {
            RegionOrders region;
            next = find_orders(&layout->shapes[i], next, &region);
            if (axis == ALONG_X)
                open_view(pe, layout->stage->regions[i].symbol, &region, &views[i]);
            if (region.shares[ALONG_X] && region.shares[ALONG_Y])
                complete(pe, axis, &region, &views[i]);
        }
    }
    if (layout->panel)
        ae_open_panels(pe, views);
    return views;
}

/* The first tile is in the PE's orders. */
static void stream_tiles(AePe *pe, const void *inputs, AeTile *tile, void *totals, void *partials)
{
    const Layout *layout = pe->parameters;
    const AeFabricStage *stage = layout->stage;
    AeStream *stream = ae_stream_open(pe, layout->stream_bytes, layout->arrays);
    stage->execute_streamed(pe, inputs, tile, stream, totals);
    while (ae_stream_next_tile(stream, layout->rank, tile)) {
        stage->execute_streamed(pe, inputs, tile, stream, partials);
        if (stage->merge)
            stage->merge(pe, inputs, totals, partials);
    }
}

void ae_stage_main(AePe *pe)
{
    const Layout *layout = pe->parameters;
    char *inputs = ae_symbol(pe, ORDERS);
    const Word *words = receive_orders(pe, inputs);
    AeTile tile = {0};
    for (int axis = 0; axis < layout->rank; axis++) {
        tile.first[axis] = *words++;
        tile.end[axis] = *words++;
    }
    void *partials = layout->stage->merge ? ae_symbol(pe, PARTIALS) : NULL;
    size_t bytes = (size_t)layout->stage->totals_bytes;
    void *spare = partials ? ae_reserve(pe, bytes) : NULL;
    if (layout->streamed)
        stream_tiles(pe, inputs, &tile, partials, spare);
    else
        ae_execute_strips(pe, layout->stage, inputs, &tile, layout->strips, prepare_views(pe, words), partials, spare);
    if (layout->mesh.reduces)
        ae_reduce(pe, &layout->mesh, ae_run(partials, bytes), spare, layout->stage->merge, inputs);
}
