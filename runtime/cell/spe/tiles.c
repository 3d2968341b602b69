/* Finds an SPE's tiles and runs them: the next tile's gets and the last tile's puts overlap this tile's work. In a
 * pipeline the SPEs form a ring, and each tells the next by signal 1 how many tiles it has completed. */
#include "tiles.h"

/* A place among the SPE's tiles. */
typedef struct {
    ae_index chunk, step;
} Cursor;

static ae_index chunk_start(const Schedule *schedule, ae_index chunk)
{
    return chunk * (schedule->tiles / schedule->chunks) + ae_min(chunk, schedule->tiles % schedule->chunks);
}

static Cursor after(const Schedule *schedule, Cursor cursor)
{
    if (chunk_start(schedule, cursor.chunk) + cursor.step + 1 < chunk_start(schedule, cursor.chunk + 1))
        return (Cursor){cursor.chunk, cursor.step + 1};
    return (Cursor){cursor.chunk + schedule->workers, 0};
}

static AeTile tile_at(const Schedule *schedule, Cursor cursor)
{
    AeTile tile = {0};
    ae_index number = chunk_start(schedule, cursor.chunk) + cursor.step;
    for (int i = schedule->rank - 1; i >= 0; i--) {
        int axis = schedule->order[i];
        tile.first[axis] = schedule->first[axis] + number % schedule->count[axis] * schedule->size[axis];
        tile.end[axis] = tile.first[axis] + ae_min(schedule->size[axis], schedule->end[axis] - tile.first[axis]);
        number /= schedule->count[axis];
    }
    return tile;
}

/* Until the SPE before this one has completed that tile of its own. Counts wrap. */
static void wait_for_tile(const Schedule *schedule, Cursor cursor, uint32_t *seen)
{
    uint32_t needed = (uint32_t)(cursor.chunk / schedule->workers * chunk_start(schedule, 1) + cursor.step + 1);
    while ((int32_t)(*seen - needed) < 0)
        *seen = spu_read_signal1();
}

/* So that no signal is left for the next launch. */
static void wait_for_last_tile(const AeSpe *spe, uint32_t *seen)
{
    const Schedule *schedule = &spe->job->schedule;
    ae_index before = (spe->number + schedule->workers - 1) % schedule->workers;
    ae_index chunk = before + (schedule->chunks - 1 - before) / schedule->workers * schedule->workers;
    wait_for_tile(schedule, (Cursor){chunk, chunk_start(schedule, 1) - 1}, seen);
}

static void wait_for_predecessors(AeSpe *spe, Cursor cursor, uint32_t *seen)
{
    const Schedule *schedule = &spe->job->schedule;
    if (schedule->pipeline && cursor.chunk % schedule->pipeline)
        wait_for_tile(schedule, (Cursor){cursor.chunk - 1, cursor.step}, seen);
    ae_puts_complete(spe);
    ae_cache_empty(spe);
    ae_fetch_late(spe);
}

static void finish_tile(AeSpe *spe, SignalWord *progress)
{
    const Schedule *schedule = &spe->job->schedule;
    /* The last signal must have left before its word changes. */
    if (schedule->pipeline)
        wait_for_tag(TAG_PUT);
    ae_put_tile(spe);
    if (spe->job->is_ordered)
        ae_cache_empty(spe);
    ae_batch_send(&spe->puts);
    if (schedule->pipeline) {
        progress->value++;
        mfc_sndsigf(&progress->value, spe->job->signals[(spe->number + 1) % schedule->workers][0], TAG_PUT, 0, 0);
    }
}

void ae_run_tiles(AeSpe *spe, void *results, void *partials)
{
    const Schedule *schedule = &spe->job->schedule;
    SignalWord *progress = ae_local_reserve(spe, sizeof *progress);
    progress->value = 0;
    uint32_t seen = 0;
    Cursor cursor = {spe->number, 0};
    AeTile next = tile_at(schedule, cursor);
    bool next_is_resident;
    ae_prefetch_tile(spe, &next, &next_is_resident);
    for (bool is_first = true; cursor.chunk < schedule->chunks; is_first = false) {
        AeTile tile = next;
        AeCellExecute *execute = next_is_resident ? spe->stage->execute_resident : NULL;
        AE_WORK(TILE_CYCLES, 0);
        ae_adopt_tile(spe);
        if (spe->job->is_ordered)
            wait_for_predecessors(spe, cursor, &seen);
        cursor = after(schedule, cursor);
        if (cursor.chunk < schedule->chunks) {
            next = tile_at(schedule, cursor);
            ae_prefetch_tile(spe, &next, &next_is_resident);
        }
        (execute ? execute : spe->stage->execute_anywhere)(spe, spe->inputs, &tile, spe->views,
                                                           is_first ? results : partials);
        if (!is_first)
            spe->stage->merge(spe->inputs, results, partials);
        finish_tile(spe, progress);
    }
    ae_cache_empty(spe);
    ae_batch_send(&spe->puts);
    wait_for_tag(TAG_PUT);
    if (schedule->pipeline)
        wait_for_last_tile(spe, &seen);
}
