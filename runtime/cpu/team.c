/* Shares a stage's tiles among OpenMP threads.
 *
 * A *chain* is the tiles along the last axis that carries, or a single tile if none does; one thread runs it in order.
 * If other axes carry too, each tile waits for its neighbours in earlier chains, and the chains form a pipeline. A
 * *share* is consecutive chains with totals of their own. Those are merged in order, so results do not depend on which
 * thread ran what, or on how many took part. */
#include "runtime/core/clock.h"
#include "runtime/cpu/contention.h"
#include "runtime/cpu/float_control.h"
#include "runtime/cpu/ragged.h"

#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { SHARES_FOR_A_THREAD = 64, MAX_PIPELINED_CHAINS = 1 << 20, SPINS_BEFORE_YIELDING = 256 };

typedef struct {
    _Alignas(CACHE_LINE) atomic_llong value;
} Counter;

typedef struct {
    const Job *job;
    int threads;
    int chain_axis;                /* or -1 */
    ae_index strides[AE_MAX_AXES]; /* between the numbers of neighbouring chains */
    bool pipelined;
    ae_index chains, chains_in_share, shares;

    int *order;        /* in which shares are taken, or NULL */
    Counter *claims;   /* for each thread: how many shares of its own stretch have been taken */
    Counter *progress; /* for each chain of a pipeline: how many of its tiles are done */
    char *totals, *copies;
    size_t totals_bytes, copy_bytes;
} Team;

static void form_chains(Team *team)
{
    const AeTiling *tiling = &team->job->tiling;
    team->chain_axis = -1;
    team->chains = 1;
    for (int axis = tiling->band->rank - 1; axis >= 0; axis--) {
        bool carries = tiling->band->axes[axis].carries && tiling->count[axis] > 1;
        if (carries && team->chain_axis < 0) {
            team->chain_axis = axis;
            continue;
        }
        team->pipelined |= carries;
        team->strides[axis] = team->chains;
        team->chains *= tiling->count[axis];
    }
    team->threads = (int)ae_min(team->threads, team->chains);
    team->chains_in_share = team->pipelined ? 1 : (team->chains - 1) / SHARES_FOR_A_THREAD / team->threads + 1;
    team->shares = (team->chains - 1) / team->chains_in_share + 1;
}

/* The time that this thread has spent giving way to others. */
static _Thread_local double yielded_seconds;

static void wait_for(const Counter *progress, ae_index tiles)
{
    for (int spins = 0; spins < SPINS_BEFORE_YIELDING; spins++) {
        if (atomic_load_explicit(&progress->value, memory_order_acquire) >= tiles)
            return;
#if defined(__x86_64__)
        __builtin_ia32_pause();
#endif
    }
    /* With more threads than processors, the one that is awaited may need this one's. */
    double start = ae_seconds();
    while (atomic_load_explicit(&progress->value, memory_order_acquire) < tiles)
        sched_yield();
    yielded_seconds += ae_seconds() - start;
}

static void run_chain(const Team *team, ae_index chain, const void *inputs, void *totals)
{
    const AeTiling *tiling = &team->job->tiling;
    const AeBand *band = tiling->band;
    ae_index place[AE_MAX_AXES] = {0};
    for (int axis = 0; axis < band->rank; axis++)
        if (axis != team->chain_axis)
            place[axis] = chain / team->strides[axis] % tiling->count[axis];

    ae_index length = team->chain_axis < 0 ? 1 : tiling->count[team->chain_axis];
    for (ae_index step = 0; step < length; step++) {
        for (int axis = 0; axis < team->chain_axis; axis++)
            if (band->axes[axis].carries && place[axis])
                wait_for(&team->progress[chain - team->strides[axis]], step + 1);
        if (team->chain_axis >= 0)
            place[team->chain_axis] = step;
        ae_run_tile(team->job, place, inputs, totals);
        if (team->pipelined)
            atomic_store_explicit(&team->progress[chain].value, step + 1, memory_order_release);
    }
}

static void run_share(const Team *team, ae_index share, const void *inputs)
{
    const AeCpuStage *stage = team->job->stage;
    void *totals = team->totals + share * team->totals_bytes;
    if (stage->clear)
        stage->clear(inputs, totals);
    ae_index first = share * team->chains_in_share;
    for (ae_index chain = first; chain < ae_min(first + team->chains_in_share, team->chains); chain++)
        run_chain(team, chain, inputs, totals);
}

/* Takes shares in order from `first` until they or the other threads have reached `end`. */
static void claim_shares(const Team *team, Counter *claims, ae_index first, ae_index end)
{
    while (first + atomic_load_explicit(&claims->value, memory_order_relaxed) < end) {
        ae_index share = first + atomic_fetch_add_explicit(&claims->value, 1, memory_order_relaxed);
        if (share < end)
            run_share(team, team->order ? team->order[share] : share, team->job->inputs);
    }
}

/* The first thread adds to the user's own arrays. */
static char *copy_of(const Team *team, ae_index thread)
{
    return thread && team->copy_bytes ? team->copies + (thread - 1) * team->copy_bytes : NULL;
}

/* OpenMP may give fewer threads than were asked for. No order below waits for a share that nobody will take. */
static void work(const Team *team, int thread, int present)
{
    if (team->copy_bytes) {
        /* Which copy an addend goes into decides its rounding, so shares are dealt out in a fixed way. */
        for (int owner = thread; owner < team->threads; owner += present)
            if (owner)
                ae_copy_start(SUMMING(team->job), copy_of(team, owner));
        for (ae_index share = 0; share < team->shares; share++) {
            ae_index owner = share % team->threads;
            if (owner % present == thread)
                run_share(team, share, owner ? copy_of(team, owner) : team->job->inputs);
        }
    } else if (team->pipelined || team->order) {
        claim_shares(team, team->claims, 0, team->shares);
    } else {
        /* Its own stretch first, which is still in its cache from the last launch; then it helps the others. */
        for (int i = 0; i < team->threads; i++) {
            int owner = (thread + i) % team->threads;
            claim_shares(team, &team->claims[owner], team->shares * owner / team->threads,
                         team->shares * (owner + 1) / team->threads);
        }
    }
}

static int run_threads(const Team *team)
{
    if (!team->job->insists_on_threads && ae_is_contended()) {
        work(team, 0, 1);
        return 1;
    }
    FloatControl callers = get_float_control();
    int present = 1;
    double start = ae_seconds();
    atomic_llong worked_nanoseconds = 0;
#pragma omp parallel num_threads(team->threads)
    {
        int thread = omp_get_thread_num();
        if (!thread)
            present = omp_get_num_threads();
        FloatControl own = get_float_control();
        set_float_control(&callers);
        double joined = ae_seconds() - yielded_seconds;
        work(team, thread, omp_get_num_threads());
        worked_nanoseconds += (long long)((ae_seconds() - yielded_seconds - joined) * 1e9);
        set_float_control(&own);
    }
    ae_contention_observe(ae_seconds() - start, (double)worked_nanoseconds * 1e-9);
    return present;
}

/* Returns the one block that holds it all, or NULL. */
static void *allocate(Team *team)
{
    const AeCpuStage *stage = team->job->stage;
    size_t counters = team->threads + (team->pipelined ? team->chains : 0);
    team->totals_bytes = stage->clear ? ae_whole_lines(stage->totals_bytes) : 0;
    team->copy_bytes = stage->base_offsets ? ae_copy_bytes(SUMMING(team->job)) : 0;
    size_t all_totals = team->shares * team->totals_bytes;
    team->claims =
        aligned_alloc(CACHE_LINE, counters * sizeof(Counter) + all_totals + (team->threads - 1) * team->copy_bytes);
    if (!team->claims)
        return NULL;
    for (size_t i = 0; i < counters; i++)
        atomic_init(&team->claims[i].value, 0);
    team->progress = team->claims + team->threads;
    team->totals = (char *)(team->claims + counters);
    team->copies = team->totals + all_totals;
    return team->claims;
}

int ae_run_on_team(const Job *job, int threads)
{
    Team team = {.job = job, .threads = threads};
    form_chains(&team);
    if (team.threads < 2 || team.shares > MAX_PIPELINED_CHAINS || !allocate(&team))
        return 0;
    team.order = ae_heaviest_shares(job, team.shares, team.chains_in_share);
    int present = run_threads(&team);
    free(team.order);
    for (ae_index share = 0; job->stage->merge && share < team.shares; share++)
        job->stage->merge(job->inputs, job->totals, team.totals + share * team.totals_bytes);
    for (int thread = 1; team.copy_bytes && thread < team.threads; thread++)
        ae_copy_merge(SUMMING(job), copy_of(&team, thread));
    free(team.claims);
    return present;
}
