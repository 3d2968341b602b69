/* Chooses the code, the number of threads and the tiles for a launch of a stage. */
#include "runtime/cpu/cache.h"
#include "runtime/cpu/job.h"
#include "runtime/cpu/pipeline.h"
#include "runtime/cpu/queued.h"
#include "runtime/cpu/ragged.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>

/* In scalar operations, of which a core does about two in a nanosecond. A thread must have work enough to pay for
 * being started and joined, and a tile for being claimed and set up. The last outlasts a time slice, so it
 * pays for threads even on a busy machine. */
static const double WORK_FOR_A_THREAD = 32000, WORK_FOR_A_TILE = 6000, WORK_FOR_ALL_THREADS = 1e8;

/* A core's share of the last cache, in multiples of its own. */
enum { CACHES_AT_HAND = 12 };

/* Verification cuts even small work finely, so that its verdict does not depend on the machine or on timing. */
enum { WORKERS_WHEN_VERIFYING = 64, PLENTY_OF_TILES = 1 << 30 };

/* OpenMP's threads do not survive a fork, and the child would wait for them for ever. */
static atomic_bool has_threads;
static bool lost_threads;

static void note_fork(void)
{
    lost_threads = has_threads;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

static AeCpuLevel supported_level(void)
{
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2"))
        return AE_CPU_BASELINE;
    bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    return wide ? AE_CPU_AVX512 : AE_CPU_AVX2;
#else
    return AE_CPU_BASELINE;
#endif
}

/* What the environment says, once `level` is not negative. */
static atomic_int level = -1;
static atomic_bool all_threads;

__attribute__((cold, noinline)) static void read_settings(void)
{
    static const char *const names[] = {"baseline", "avx2", "avx512", NULL};
    int supported = (int)supported_level(), chosen = ae_setting_choice("AECUTE_CPU", names);
    if (chosen > supported)
        ae_stop("AECUTE_CPU is '%s', but the most that this processor has is %s", names[chosen], names[supported]);
    all_threads = ae_setting_choice("AECUTE_THREADS", (const char *const[]){"auto", "all", NULL}) == 1;
    level = chosen < 0 ? supported : chosen;
}

static inline const AeCpuCode *choose_code(const AeCpuStage *stage)
{
    if (level < 0)
        read_settings();
    for (int tried = level; tried >= 0; tried--)
        if (stage->code[tried].tile)
            return &stage->code[tried];
    ae_stop("a kernel was compiled only for instruction sets that this processor lacks, or that AECUTE_CPU rules out");
}

const AeCpuCode *ae_cpu_code(const AeCpuStage *stage)
{
    return choose_code(stage);
}

static double total_work(const AeBand *band, const AeCpuCode *code)
{
    double work = band->work * ae_band_iterations(band);
    return code->lanes > 1 ? work / code->lanes : work;
}

static int choose_threads(const Job *job, double work)
{
    if (work < 2 * WORK_FOR_A_THREAD || lost_threads || omp_get_active_level() >= omp_get_max_active_levels())
        return 1;
    int most = omp_get_max_threads();
    double affordable = work / (WORK_FOR_A_THREAD + ae_copy_work(SUMMING(job)));
    return affordable < 1 ? 1 : affordable < most ? (int)affordable : most;
}

/* Going backwards along the axes that carry nothing is legal, and exposes a false promise of independence. */
static void run_alone(const Job *job, bool backwards)
{
    const AeTiling *tiling = &job->tiling;
    ae_index place[AE_MAX_AXES] = {0}, mirrored[AE_MAX_AXES];
    do {
        for (int axis = 0; axis < tiling->band->rank; axis++)
            mirrored[axis] =
                backwards && !tiling->band->axes[axis].carries ? tiling->count[axis] - 1 - place[axis] : place[axis];
        ae_run_tile(job, mirrored, job->inputs, job->totals);
    } while (ae_tiling_next(tiling, place));
}

__attribute__((noinline)) static void run_in_tiles(AeLaunch *launch, const AeCpuStage *stage, const AeBand *band,
                                                   const AeArray *arrays, const void *inputs, void *totals,
                                                   AeWeight *weight)
{
    const AeCpuCode *code = choose_code(stage);
    Job job;
    job.weight = weight;
    job.stage = stage;
    job.function = code->tile;
    job.arrays = arrays;
    job.inputs = inputs;
    job.totals = totals;
    job.streaming = ae_results_stream(arrays, stage->array_count);
    job.tracing = launch->tracing;

    double work = total_work(band, code);
    if (all_threads)
        work = fmax(work, WORK_FOR_ALL_THREADS);
    job.insists_on_threads = work >= WORK_FOR_ALL_THREADS;
    int threads = launch->verifying ? 1 : choose_threads(&job, work);
    AeTileShape shape = ae_shape_for_cache(code, band, arrays, stage->array_count);
    if (launch->verifying)
        ae_tiling_choose(&job.tiling, launch, band, &shape, WORKERS_WHEN_VERIFYING, PLENTY_OF_TILES);
    else if (!all_threads && ae_is_vector_wavefront(launch, band, &shape))
        ae_pipeline_choose(&job.tiling, launch, band, &shape, threads, work);
    else
        ae_tiling_choose(&job.tiling, launch, band, &shape, threads,
                         threads > 1 ? (ae_index)fmin(work / WORK_FOR_A_TILE, PLENTY_OF_TILES) : 1);
    if (!job.tiling.total)
        return;
    ae_report_tiling(launch, band, job.tiling.size);
    int team = threads > 1 && job.tiling.total > 1 ? ae_run_on_team(&job, threads) : 0;
    if (!team)
        run_alone(&job, launch->verifying);
    else if (!has_threads)
        has_threads = true;
    if (launch->reporting) {
        ae_report_tiles(launch, job.tiling.total);
        ae_report_max(launch, "threads", team ? team : 1);
    }
}

/* Whether the launch is so small that choosing its tiles would be much of its time. If so, `tile` is all of it. */
static bool is_tiny(const AeLaunch *launch, const AeBand *band, AeTile *tile)
{
    if (launch->tracing || launch->verifying || launch->retiled || all_threads)
        return false;
    double work = band->work;
    for (int axis = 0; axis < band->rank; axis++) {
        const AeAxis *whole = &band->axes[axis];
        if (whole->end <= whole->first || whole->requested > 0)
            return false;
        tile->first[axis] = whole->first;
        tile->end[axis] = whole->end;
        work *= (double)whole->end - (double)whole->first;
    }
    tile->streaming = false;
    return work > 0 && work < WORK_FOR_A_THREAD;
}

bool ae_cpu_needs_tiles(const AeLaunch *launch)
{
    if (level < 0)
        read_settings();
    return launch->verifying || launch->retiled || launch->tracing || all_threads;
}

bool ae_cpu_wants_tiles(const AeLaunch *launch)
{
    return ae_cpu_needs_tiles(launch) || omp_get_max_threads() > 1;
}

bool ae_cpu_stays_cached(const AeLaunch *launch, const AeArray *arrays, int count)
{
    if (level < 0)
        read_settings();
    return !launch->verifying && !all_threads && ae_box_bytes(arrays, count) < CACHES_AT_HAND * ae_cache_bytes();
}

bool ae_cpu_keeps_whole(const AeCpuStage *stage, const AeBand *band)
{
    return total_work(band, choose_code(stage)) < 2 * WORK_FOR_A_THREAD && !ae_always_tiles_time();
}

void ae_cpu_run(AeLaunch *launch, const AeCpuStage *stage, const AeBand *band, const AeArray *arrays,
                const void *inputs, void *totals)
{
    AeTileFunction *function = choose_code(stage)->tile;
    AeTile tile;
    if (!is_tiny(launch, band, &tile)) {
        run_in_tiles(launch, stage, band, arrays, inputs, totals, NULL);
        return;
    }
    if (launch->reporting)
        ae_report_whole_tile(launch, band);
    function(inputs, &tile, totals);
}

void ae_cpu_run_ragged(AeLaunch *launch, const AeCpuStage *stage, const AeBand *band, const AeArray *arrays,
                       const void *inputs, void *totals, AeWeight *weight)
{
    const AeCpuCode *code = choose_code(stage);
    const AeAxis *axis = &band->axes[0];
    AeBand rest = *band;
    bool may_share = axis->end > axis->first + 1 && omp_get_max_threads() > 1;
    if (may_share && weight)
        rest.work = ae_sampled_work(band, weight, inputs);
    else if (may_share && !launch->verifying && !launch->retiled && !all_threads && axis->requested <= 0 &&
             total_work(band, code) < WORK_FOR_A_THREAD * omp_get_max_threads())
        ae_probe_band(&rest, code, inputs);
    AeTile tile;
    if (is_tiny(launch, &rest, &tile)) {
        if (launch->reporting)
            ae_report_whole_tile(launch, band);
        code->tile(inputs, &tile, totals);
        return;
    }
    run_in_tiles(launch, stage, &rest, arrays, inputs, totals, may_share ? weight : NULL);
    if (rest.axes[0].first != axis->first) {
        rest.axes[0].first = axis->first;
        ae_report_tiling(launch, &rest, launch->tile_size);
    }
}
