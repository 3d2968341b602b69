/* Runs queued launches as one stage. Its first axis is their order and the others are the slanted levels. All axes
 * carry, so threads form a pipeline: one takes a tile through some launches, and the next through the following ones.
 */
#include "runtime/cpu/cache.h"
#include "runtime/cpu/queued.h"

#include <math.h>
#include <omp.h>
#include <stddef.h>

/* In launches that a tile goes through at once. */
enum { LEAST_DEPTH = 2, GREATEST_DEPTH = 64 };
/* Fewer rows than this bring too many new ones into the cache at each step. */
enum { FEWEST_ROWS = 12 };
/* With no more along an axis, or for each thread, unequal shares would show. */
enum { FEW_TILES = 8 };
enum { MAX_CUT_LEVELS = AE_MAX_AXES - 1 };

typedef struct {
    const Queued *queued;
    int count;
    int levels[AE_MAX_AXES]; /* of the axes after the first */
    AeBand band;
} Slanted;

/* False if it has no iteration in the tile. */
static bool part_in_tile(const Slanted *slanted, const Entry *entry, const AeTile *tile, AeTile *part)
{
    for (int axis = 0; axis < entry->band.rank; axis++) {
        part->first[axis] = entry->band.axes[axis].first;
        part->end[axis] = entry->band.axes[axis].end;
    }
    for (int axis = 1; axis < slanted->band.rank; axis++) {
        int level = slanted->levels[axis], own = entry->axes[level];
        ae_index first = ae_max(tile->first[axis] - entry->shift[level], ae_entry_first(entry, level));
        ae_index end = ae_min(tile->end[axis] - entry->shift[level], ae_entry_end(entry, level));
        if (first >= end)
            return false;
        if (own >= 0) {
            part->first[own] = first;
            part->end[own] = end;
        }
    }
    for (int axis = 0; axis < entry->band.rank; axis++)
        ae_to_own_counters(entry, axis, &part->first[axis], &part->end[axis]);
    return true;
}

/* Each block of rows goes through all the planes, so what they share is still in the first-level cache. */
static void run_part(const Entry *entry, AeTile *part, void *totals)
{
    int rows = entry->band.rank - 2;
    ae_index block = rows > 0 ? entry->code->shape.multiple[rows] : 0;
    if (block > 1)
        for (ae_index end = part->end[rows]; end - part->first[rows] >= 2 * block; part->first[rows] += block) {
            AeTile strip = *part;
            strip.end[rows] = strip.first[rows] + block;
            entry->code->tile(entry->inputs, &strip, totals);
        }
    entry->code->tile(entry->inputs, part, totals);
}

static void run_tile(const void *inputs, const AeTile *tile, void *totals)
{
    const Slanted *slanted = inputs;
    const Entry *entries = slanted->queued->entries;
    AeTile part = {.streaming = false};
    for (const Entry *entry = entries + tile->first[0]; entry < entries + tile->end[0]; entry++)
        if (part_in_tile(slanted, entry, tile, &part))
            run_part(entry, &part, totals);
}

static void add_axis(Slanted *slanted, const Entry *largest, int level)
{
    AeAxis axis = largest->band.axes[largest->axes[level]];
    axis.carries = true;
    for (const Entry *entry = slanted->queued->entries; entry < slanted->queued->entries + slanted->count; entry++) {
        axis.first = ae_min(axis.first, ae_entry_first(entry, level) + entry->shift[level]);
        axis.end = ae_max(axis.end, ae_entry_end(entry, level) + entry->shift[level]);
    }
    slanted->levels[slanted->band.rank] = level;
    slanted->band.axes[slanted->band.rank++] = axis;
}

/* Near `wanted`, and such that the last tile is no sliver. */
static ae_index even_extent(const AeAxis *axis, double wanted, ae_index multiple)
{
    double length = (double)(axis->end - axis->first), tiles = fmax(round(length / wanted), 1);
    double multiples = length / tiles / (double)multiple;
    return ae_max((ae_index)(tiles > FEW_TILES ? round(multiples) : ceil(multiples)), 1) * multiple;
}

/* What a tile uses in one step should fill half the cache. Rows stay whole unless that leaves too few of them. */
static void choose_extents(const AeLaunch *launch, Slanted *slanted, const Entry *largest)
{
    double bytes = ae_box_bytes(slanted->queued->arrays, slanted->queued->array_count), share = 1;
    double wanted = ae_cache_bytes() / 2 / bytes; /* of all the iterations */
    for (int index = slanted->band.rank - 1; index > 0; index--) {
        AeAxis *axis = &slanted->band.axes[index];
        int level = slanted->levels[index];
        double own = (double)(ae_entry_end(largest, level) - ae_entry_first(largest, level)), outer = 1;
        for (int other = 1; other < index; other++)
            outer *= (double)(ae_entry_end(largest, slanted->levels[other]) -
                              ae_entry_first(largest, slanted->levels[other]));
        double room = wanted / share * own * outer; /* for the iterations of this axis and those outside it */
        bool is_row = index == slanted->band.rank - 1;
        double extent =
            is_row ? room / pow(index > 2 ? FEWEST_ROWS * 2 / 3 : FEWEST_ROWS, index - 1) : pow(room, 1.0 / index);
        /* Launches that lie far apart leave most of the axis empty. */
        extent *= fmax((double)(axis->end - axis->first) / (2 * own), 1);
        ae_index multiple = ae_max(largest->code->shape.multiple[largest->axes[level]], 1);
        ae_index size = even_extent(axis, extent, multiple);
        if (!(axis->requested = ae_tile_request(launch, axis)))
            axis->requested = (double)size < own ? size : axis->end - axis->first;
        share *= fmin((double)axis->requested / own, 1);
    }
}

static ae_index tiles_along(const AeAxis *axis)
{
    return (axis->end - axis->first - 1) / axis->requested + 1;
}

/* A thread walks the last axis, one tile behind its neighbour. So that place goes to the innermost axis which is long
 * enough for all to be under way at once. Returns how many walks cover the space. */
static ae_index choose_walk(Slanted *slanted, ae_index threads)
{
    AeAxis *axes = slanted->band.axes;
    int last = slanted->band.rank - 1, walked = last;
    while (walked > 1 && tiles_along(&axes[walked]) <= ae_max(FEW_TILES, 2 * threads))
        walked--;
    AeAxis axis = axes[walked];
    int level = slanted->levels[walked];
    axes[walked] = axes[last];
    slanted->levels[walked] = slanted->levels[last];
    axes[last] = axis;
    slanted->levels[last] = level;
    ae_index walks = 1;
    for (int index = 1; index < last; index++)
        walks *= tiles_along(&axes[index]);
    return walks;
}

static const Entry *largest_entry(const Queued *queued, int count, double *work)
{
    const Entry *largest = queued->entries;
    for (const Entry *entry = queued->entries; entry < queued->entries + count; entry++) {
        *work += entry->band.work * ae_band_iterations(&entry->band);
        largest = ae_band_iterations(&entry->band) > ae_band_iterations(&largest->band) ? entry : largest;
    }
    return largest;
}

static void run_by_itself(AeLaunch *launch, const Queued *queued, const Entry *entry)
{
    AeBand band = entry->band;
    for (int axis = 0; axis < band.rank; axis++)
        ae_to_own_counters(entry, axis, &band.axes[axis].first, &band.axes[axis].end);
    char no_totals[1];
    ae_cpu_run(launch, &(AeCpuStage){.code = entry->stage->code, .array_count = queued->array_count}, &band,
               queued->arrays, entry->inputs, no_totals);
}

void ae_run_queued(AeLaunch *launch, const Queued *queued, int count)
{
    double work = 0;
    const Entry *largest = largest_entry(queued, count, &work);
    Slanted slanted = {queued, count, {0}, {.rank = 1}};
    for (int level = AE_LEVELS - 1; level >= 0 && slanted.band.rank <= MAX_CUT_LEVELS; level--)
        if (largest->axes[level] >= 0 && !queued->uncut[level])
            add_axis(&slanted, largest, level);
    choose_extents(launch, &slanted, largest);
    int threads = omp_get_max_threads();
    ae_index walks = choose_walk(&slanted, threads);
    /* If the threads cannot share the walks evenly, the launches are divided too. */
    int pieces = walks % threads == 0 || walks / threads >= FEW_TILES ? 1 : threads;
    int rounds = (count - 1) / (pieces * GREATEST_DEPTH) + 1;
    int depth = (count - 1) / (pieces * rounds) + 1;
    if (count == 1 || (pieces > 1 && depth < LEAST_DEPTH)) {
        for (const Entry *entry = queued->entries; entry < queued->entries + count; entry++)
            run_by_itself(launch, queued, entry);
        return;
    }
    slanted.band.axes[0] = (AeAxis){0, count, depth, -1, true};
    slanted.band.work = work / ae_band_iterations(&slanted.band);
    char no_totals[1];
    AeCpuCode code[AE_CPU_LEVELS] = {{.tile = run_tile, .lanes = largest->code->lanes}};
    /* The extents follow AECUTE_TILE already, and a 0 there must not undo them. */
    bool retiled = launch->retiled;
    launch->retiled = false;
    ae_cpu_run(launch, &(AeCpuStage){.code = code}, &slanted.band, NULL, &slanted, no_totals);
    launch->retiled = retiled;
    ae_report_add(launch, "time_tiled", count);
}
