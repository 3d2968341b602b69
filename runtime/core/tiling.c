/* Cuts a band into tiles, from its real extents. */
#include "runtime/core/json.h"
#include "runtime/core/record.h"

#include <limits.h>
#include <math.h>

static ae_index divide_up(ae_index dividend, ae_index divisor)
{
    return dividend <= divisor ? 1 : (dividend - 1) / divisor + 1;
}

ae_index ae_tile_request(const AeLaunch *launch, const AeAxis *axis)
{
    bool listed = launch->retiled && axis->position >= 0 && axis->position < MAX_TILE_EXTENTS;
    ae_index overridden = listed ? launch->record->tile[axis->position] : -1;
    return overridden >= 0 ? overridden : ae_max(axis->requested, 0);
}

static ae_index extent_of(const AeAxis *axis)
{
    return axis->end > axis->first ? (ae_index)((unsigned long long)axis->end - axis->first) : 0;
}

double ae_band_iterations(const AeBand *band)
{
    double count = 1;
    for (int axis = 0; axis < band->rank; axis++)
        count *= (double)extent_of(&band->axes[axis]);
    return count;
}

/* Extents in the order of AECUTE_TILE's, with 0 for a loop that is not in the band. */
typedef struct {
    ae_index values[MAX_TILE_EXTENTS];
    int count;
} Extents;

static void write_extents(FILE *file, const void *context)
{
    const Extents *extents = context;
    ae_json_integers(file, extents->values, extents->count);
}

static ae_index weight_of(const AeBand *band)
{
    return band->rank ? (ae_index)fmin(ae_band_iterations(band) * fmax(band->work, 1), (double)AE_FAR) : 0;
}

void ae_report_tiling(AeLaunch *launch, const AeBand *band, const ae_index *size)
{
    if (!launch->reporting && !launch->tracing)
        return;
    Extents space = {0}, tile = {0};
    for (int axis = 0; axis < band->rank; axis++) {
        int position = band->axes[axis].position;
        launch->tile_size[axis] = size[axis];
        if (position < 0 || position >= MAX_TILE_EXTENTS)
            continue;
        space.values[position] = extent_of(&band->axes[axis]);
        tile.values[position] = size[axis];
        space.count = tile.count = ae_max_int(tile.count, position + 1);
    }
    ae_report_heaviest(launch, "space", weight_of(band), write_extents, &space);
    ae_report_heaviest(launch, "tile", weight_of(band), write_extents, &tile);
}

void ae_report_whole_tile(AeLaunch *launch, const AeBand *band)
{
    launch->whole_tiles++;
    long weight = (long)ae_min(weight_of(band), LONG_MAX - 1); /* a 32-bit PPE has no wider atomics */
    ae_index size[AE_MAX_AXES];
    if (weight < launch->record->heaviest_whole)
        return;
    launch->record->heaviest_whole = weight + 1;
    for (int axis = 0; axis < band->rank; axis++)
        size[axis] = extent_of(&band->axes[axis]);
    ae_report_tiling(launch, band, size);
    ae_report_max(launch, "threads", 1);
}

static void set_size(AeTiling *tiling, int axis, ae_index size)
{
    ae_index extent = extent_of(&tiling->band->axes[axis]);
    tiling->size[axis] = ae_min(size, extent);
    tiling->count[axis] = divide_up(extent, size);
}

/* Into about `pieces` tiles of one size, rounded up to a multiple. */
static void cut(AeTiling *tiling, int axis, ae_index pieces, ae_index multiple)
{
    ae_index size = divide_up(extent_of(&tiling->band->axes[axis]), pieces);
    set_size(tiling, axis, multiple > 1 ? divide_up(size, multiple) * multiple : size);
}

typedef struct {
    AeTiling *tiling;
    const AeTileShape *shape;
    bool open[AE_MAX_AXES]; /* left to the tool */
} Choice;

/* The number of tiles over the axes that carry, or over those that do not. */
static double count_along(const AeTiling *tiling, bool carries)
{
    double count = 1;
    for (int axis = 0; axis < tiling->band->rank; axis++)
        if (tiling->band->axes[axis].carries == carries)
            count *= (double)tiling->count[axis];
    return count;
}

/* Outer axes first, so that tiles keep long rows. */
static void cut_independent_axes(const Choice *choice, ae_index wanted, bool keep_multiples)
{
    AeTiling *tiling = choice->tiling;
    for (int axis = 0; axis < tiling->band->rank; axis++) {
        double count = count_along(tiling, false);
        /* Rounding may leave fewer than were wanted, which is no reason to cut the next axis too. */
        if (count > (double)wanted / 2)
            return;
        if (choice->open[axis] && !tiling->band->axes[axis].carries)
            cut(tiling, axis, (ae_index)ceil((double)wanted / count * (double)tiling->count[axis]),
                keep_multiples ? choice->shape->multiple[axis] : 1);
    }
}

static void cut_at_least(const Choice *choice, int axis, ae_index pieces)
{
    if (choice->open[axis] && choice->tiling->count[axis] < pieces)
        cut(choice->tiling, axis, pieces, choice->shape->multiple[axis]);
}

/* A pipeline needs two axes that carry. Filling it idles each worker for about one tile, whatever their shape, so the
 * inner axis is cut only enough to keep the workers from waiting for each other, and rows stay long. */
static void cut_for_wavefront(const Choice *choice, int workers, ae_index wanted)
{
    enum { FEWEST_TILES = 32, COLUMNS_FOR_A_WORKER = 4 };
    const AeBand *band = choice->tiling->band;
    int carrying[AE_MAX_AXES], count = 0;
    for (int axis = 0; axis < band->rank; axis++)
        if (band->axes[axis].carries && extent_of(&band->axes[axis]) > 1)
            carrying[count++] = axis;
    if (count < 2 || wanted < FEWEST_TILES)
        return;
    ae_index columns = ae_min((ae_index)workers * COLUMNS_FOR_A_WORKER, (ae_index)sqrt((double)wanted));
    cut_at_least(choice, carrying[0], divide_up(wanted / columns, workers) * workers);
    cut_at_least(choice, carrying[1], columns);
}

static void share_out(const Choice *choice, int workers, ae_index affordable)
{
    /* Many tiles for each worker even out ragged and triangular work. Those of a pipeline must be larger, since
     * their edges cross from one worker's cache to another's. */
    enum { TILES_FOR_A_WORKER = 16, ENOUGH_FOR_A_WORKER = 2, COST_OF_PIPELINING = 4 };
    ae_index wanted = (ae_index)workers * TILES_FOR_A_WORKER;
    cut_independent_axes(choice, ae_min(wanted, affordable), true);
    if (count_along(choice->tiling, false) >= (double)ae_min((ae_index)workers * ENOUGH_FOR_A_WORKER, affordable))
        return;
    cut_for_wavefront(choice, workers, ae_min(4 * wanted * workers, affordable / COST_OF_PIPELINING));
    if (count_along(choice->tiling, false) < workers && count_along(choice->tiling, true) == 1)
        cut_independent_axes(choice, 2 * (ae_index)workers - 1, false);
}

/* Tiny tiles over a vast bounding box are enlarged, so that they can be counted. */
static void count_tiles(AeTiling *tiling)
{
    tiling->total = 1;
    for (int axis = tiling->band->rank - 1; axis >= 0; axis--) {
        ae_index total;
        if (__builtin_mul_overflow(tiling->total, tiling->count[axis], &total))
            cut(tiling, axis, 1, 1);
        else
            tiling->total = total;
    }
}

void ae_tiling_choose(AeTiling *tiling, const AeLaunch *launch, const AeBand *band, const AeTileShape *shape,
                      int workers, ae_index affordable)
{
    Choice choice = {tiling, shape, {false}};
    tiling->band = band;
    tiling->total = 0;
    for (int axis = 0; axis < band->rank; axis++) {
        ae_index extent = extent_of(&band->axes[axis]), requested = ae_tile_request(launch, &band->axes[axis]);
        if (extent <= 0)
            return;
        choice.open[axis] = !requested;
        if (!requested && shape->largest[axis] && extent > shape->largest[axis])
            cut(tiling, axis, divide_up(extent, shape->largest[axis]), shape->multiple[axis]);
        else
            set_size(tiling, axis, requested ? requested : extent);
    }
    if (workers > 1)
        share_out(&choice, workers, affordable);
    count_tiles(tiling);
}

void ae_tiling_tile(const AeTiling *tiling, const ae_index *place, AeTile *tile)
{
    tile->streaming = false;
    for (int axis = 0; axis < tiling->band->rank; axis++) {
        const AeAxis *whole = &tiling->band->axes[axis];
        tile->first[axis] = whole->first + place[axis] * tiling->size[axis];
        tile->end[axis] = tile->first[axis] + ae_min(tiling->size[axis], whole->end - tile->first[axis]);
    }
}

bool ae_tiling_next(const AeTiling *tiling, ae_index *place)
{
    for (int axis = tiling->band->rank - 1; axis >= 0; axis--) {
        if (++place[axis] < tiling->count[axis])
            return true;
        place[axis] = 0;
    }
    return false;
}
