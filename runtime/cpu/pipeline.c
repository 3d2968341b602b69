/* Chooses the tiles of a pipeline by their estimated time. Narrow tiles spend it on starting and finishing their
 * strips, low ones on edges that cross between caches, and large ones on filling the pipeline. */
#include "runtime/cpu/pipeline.h"

#include <math.h>

/* What a tile costs besides its cells: as many columns as two strips have rows, and this many rows. */
static const double LOST_COLUMNS_FOR_A_ROW = 2, LOST_ROWS = 24;
/* In scalar operations. */
static const double WORK_TO_HAND_ON = 3000, WORK_TO_START_THREADS = 80000;
/* With no more columns of tiles than threads, any thread's delay holds up all the others. */
static const double LOSS_IN_LOCKSTEP = 0.06;

enum { MOST_COLUMNS_FOR_A_THREAD = 8 };

typedef struct {
    double rows, columns, strip, threads;
    double cells_for_an_operation;
} Pipeline;

bool ae_is_vector_wavefront(const AeLaunch *launch, const AeBand *band, const AeTileShape *shape)
{
    bool is_open = band->rank == 2 && shape->multiple[0] > 1;
    for (int axis = 0; is_open && axis < band->rank; axis++)
        is_open = band->axes[axis].carries && !ae_tile_request(launch, &band->axes[axis]);
    return is_open;
}

/* In cells. */
static double tile_time(const Pipeline *pipeline, double height, double pieces)
{
    return (height + LOST_ROWS) * (pipeline->columns / pieces + LOST_COLUMNS_FOR_A_ROW * pipeline->strip) +
           WORK_TO_HAND_ON * pipeline->cells_for_an_operation;
}

/* The threads take the rows of tiles in turn, each starting one tile after the one before. */
static double pipeline_time(const Pipeline *pipeline, double height, double pieces)
{
    double threads = pipeline->threads, chains = ceil(pipeline->rows / height),
           tile = tile_time(pipeline, height, pieces);
    double starts = floor((chains - 1) / threads) * fmax(pieces, threads) + fmod(chains - 1, threads);
    double last = tile_time(pipeline, pipeline->rows - (chains - 1) * height, pieces);
    double time = fmax(starts * tile + pieces * last, (starts - 1 + pieces) * tile + last);
    return time * (1 + LOSS_IN_LOCKSTEP * threads / pieces) + WORK_TO_START_THREADS * pipeline->cells_for_an_operation;
}

void ae_pipeline_choose(AeTiling *tiling, const AeLaunch *launch, const AeBand *band, const AeTileShape *shape,
                        int threads, double work)
{
    ae_tiling_choose(tiling, launch, band, shape, 1, 1);
    if (threads == 1 || !tiling->total)
        return;
    double cells = ae_band_iterations(band), rows = (double)band->axes[0].end - (double)band->axes[0].first;
    Pipeline pipeline = {rows, cells / rows, (double)shape->multiple[0], threads, cells / work};
    ae_index fewest = tiling->count[1], most = fewest + (ae_index)threads * MOST_COLUMNS_FOR_A_THREAD;
    double least = (double)fewest * tile_time(&pipeline, rows, (double)fewest);
    AeTileShape chosen = *shape;
    for (ae_index strips = 1; (double)(strips * shape->multiple[0]) < rows; strips += strips / 8 + 1)
        for (ae_index pieces = ae_max(fewest, 2); pieces <= most; pieces += pieces / 8 + 1) {
            double time = pipeline_time(&pipeline, (double)(strips * shape->multiple[0]), (double)pieces);
            if (time >= least)
                continue;
            least = time;
            chosen.largest[0] = strips * shape->multiple[0];
            chosen.largest[1] = (ae_index)ceil(pipeline.columns / (double)pieces);
        }
    ae_tiling_choose(tiling, launch, band, &chosen, 1, 1);
}
