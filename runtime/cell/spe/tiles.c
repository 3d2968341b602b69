/* Finds an SPE's tiles and runs them: the next tile's gets and the last tile's puts overlap this tile's work. In a
 * pipeline the SPEs form a ring, and each tells the next by signal 1 how many tiles it has completed. */
#include "tiles.h"

/* A place among the SPE's tiles. */
typedef struct {
    ae_index chunk, step;
} Cursor;

/* The SPE's first chunk from this one on. */
static Cursor own_chunk(const AeSpe *spe, ae_index chunk)
{
    const Job *job = spe->job;
    if (!job->is_dealt)
        return (Cursor){
            chunk + (spe->number + job->schedule.workers - chunk % job->schedule.workers) % job->schedule.workers, 0};
    for (; chunk < job->schedule.chunks && job->owners[chunk] != spe->number; chunk++)
        AE_WORK(2, 1);
    return (Cursor){chunk, 0};
}

static Cursor after(const AeSpe *spe, Cursor cursor)
{
    const Schedule *schedule = &spe->job->schedule;
    if (chunk_start(schedule, cursor.chunk) + cursor.step + 1 < chunk_start(schedule, cursor.chunk + 1))
        return (Cursor){cursor.chunk, cursor.step + 1};
    return own_chunk(spe, cursor.chunk + 1);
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

static void wait_for_predecessors(AeSpe *spe, const AeTile *tile, Cursor cursor, uint32_t *seen)
{
    const Schedule *schedule = &spe->job->schedule;
    if (schedule->pipeline && cursor.chunk % schedule->pipeline)
        wait_for_tile(schedule, (Cursor){cursor.chunk - 1, cursor.step}, seen);
    ae_edges_take(spe, tile);
    ae_fetch_late(spe, tile);
}

static void finish_tile(AeSpe *spe, const AeTile *tile, SignalWord *progress, bool is_last)
{
    const Schedule *schedule = &spe->job->schedule;
    /* The last signal must have left before its word changes. */
    if (schedule->pipeline)
        wait_for_tag(TAG_PUT);
    ae_windows_close(spe, is_last);
    ae_edges_give(spe, tile);
    ae_put_tile(spe, tile);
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
    /* Resident code reserves its arrays there itself. */
    spe->near_scratch = ae_local_reserve(spe, spe->job->local_bytes);
    ae_local_release(spe, spe->near_scratch);
    uint32_t seen = 0;
    Cursor cursor = own_chunk(spe, 0);
    AeTile next = tile_at(schedule, cursor);
    bool next_is_resident;
    ae_prefetch_tile(spe, &next, &next_is_resident);
    for (bool is_first = true; cursor.chunk < schedule->chunks; is_first = false) {
        AeTile tile = next;
        AeCellExecute *execute = next_is_resident ? spe->stage->execute_resident : NULL;
        AE_WORK(TILE_CYCLES, 0);
        ae_adopt_tile(spe);
        if (spe->job->is_ordered)
            wait_for_predecessors(spe, &tile, cursor, &seen);
        cursor = after(spe, cursor);
        if (cursor.chunk < schedule->chunks) {
            next = tile_at(schedule, cursor);
            ae_prefetch_tile(spe, &next, &next_is_resident);
        }
        unsigned long long begin = ae_spu_clock();
        (execute ? execute : spe->stage->execute_anywhere)(spe, spe->inputs, &tile, spe->views,
                                                           is_first ? results : partials);
        ae_spu_trace_tile(schedule->rank, &tile, begin);
        if (!is_first)
            spe->stage->merge(spe->inputs, results, partials);
        finish_tile(spe, &tile, progress, cursor.chunk >= schedule->chunks);
    }
    ae_cache_empty(spe);
    ae_batch_send(&spe->puts);
    wait_for_tag(TAG_PUT);
    if (schedule->pipeline)
        wait_for_last_tile(spe, &seen);
    ae_edges_end(spe);
}
