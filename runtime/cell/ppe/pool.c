/* The SPEs of the program. Their contexts are made once, and they are loaded again only for a kernel of another file.
 */
#include "ppe.h"

#include "runtime/core/record.h"

#include <errno.h>
#include <libspe2.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

enum { SIGNAL_REGISTER_OFFSET = 12 };

static struct {
    Job jobs[QUEUED_JOBS];
    Seat seats[AE_CELL_SPES];
    pthread_mutex_t lock;
    spe_context_ptr_t contexts[AE_CELL_SPES];
    pthread_t threads[AE_CELL_SPES];
    void *program, *scratch;
    CellSettings settings;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void require(bool succeeded, const char *call)
{
    if (!succeeded)
        ae_stop("%s failed: %s", call, strerror(errno));
}

static ae_address signal_address(spe_context_ptr_t context, enum ps_area area)
{
    void *mapped = spe_ps_area_get(context, area);
    require(mapped, "spe_ps_area_get");
    return AE_EFFECTIVE(mapped) + SIGNAL_REGISTER_OFFSET;
}

static bool is_set(const char *variable)
{
    return ae_setting_choice(variable, (const char *const[]){"0", "1", NULL}) == 1;
}

static void create_contexts(void)
{
    int chosen = ae_setting_choice("AECUTE_SPES", (const char *const[]){"1", "2", "3", "4", "5", "6", "7", "8", NULL});
    pool.settings.spes =
        chosen >= 0 ? chosen + 1 : ae_min_int(spe_cpu_info_get(SPE_COUNT_USABLE_SPES, -1), AE_CELL_SPES);
    require(pool.settings.spes > 0, "spe_cpu_info_get");
    pool.settings.cache_only = is_set("AECUTE_CELL_CACHE_ONLY");
    pool.settings.tiny_windows = is_set("AECUTE_CELL_TINY_WINDOWS");
    Job *job = &pool.jobs[0];
    job->spes = pool.settings.spes;
    for (int i = 0; i < pool.settings.spes; i++) {
        pool.contexts[i] = spe_context_create(SPE_MAP_PS | SPE_CFG_SIGNOTIFY2_OR, NULL);
        require(pool.contexts[i], "spe_context_create");
        pool.seats[i] = (Seat){AE_EFFECTIVE(pool.jobs), i};
        job->local_stores[i] = AE_EFFECTIVE(spe_ls_area_get(pool.contexts[i]));
        require(job->local_stores[i], "spe_ls_area_get");
        job->signals[i][0] = signal_address(pool.contexts[i], SPE_SIG_NOTIFY_1_AREA);
        job->signals[i][1] = signal_address(pool.contexts[i], SPE_SIG_NOTIFY_2_AREA);
    }
    for (int i = 1; i < QUEUED_JOBS; i++)
        pool.jobs[i] = *job;
}

static void *run_context(void *argument)
{
    Seat *seat = argument;
    unsigned entry = SPE_DEFAULT_ENTRY;
    spe_stop_info_t stop;
    require(spe_context_run(pool.contexts[seat->number], &entry, 0, seat, NULL, &stop) >= 0, "spe_context_run");
    if (stop.stop_reason != SPE_EXIT || stop.result.spe_exit_code)
        ae_stop("SPE %lld stopped for reason %u, with code %d", seat->number, stop.stop_reason,
                stop.result.spe_exit_code);
    return NULL;
}

static void order(unsigned word)
{
    __sync_synchronize(); /* the job must be in memory first */
    require(spe_in_mbox_write(pool.contexts[0], &word, 1, SPE_MBOX_ALL_BLOCKING) == 1, "spe_in_mbox_write");
}

static void await_answer(int number)
{
    unsigned word;
    require(spe_out_intr_mbox_read(pool.contexts[number], &word, 1, SPE_MBOX_ALL_BLOCKING) == 1,
            "spe_out_intr_mbox_read");
    __sync_synchronize();
}

/* The user's signals are for the user's threads. */
static void start_thread(int number)
{
    sigset_t all, earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    errno = pthread_create(&pool.threads[number], NULL, run_context, &pool.seats[number]);
    require(!errno, "pthread_create");
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
}

static void load(void *program)
{
    if (pool.program) {
        order(ORDER_END);
        for (int i = 0; i < pool.settings.spes; i++)
            pthread_join(pool.threads[i], NULL);
    }
    pool.program = program;
    for (int i = 0; i < pool.settings.spes; i++)
        require(spe_program_load(pool.contexts[i], program) == 0, "spe_program_load");
    /* One by one, so that the model's clocks do not depend on the host's scheduler. */
    for (int i = 0; i < pool.settings.spes; i++) {
        start_thread(i);
        await_answer(i);
    }
}

Pool ae_pool_acquire(void *program)
{
    pthread_mutex_lock(&pool.lock);
    if (!pool.settings.spes)
        create_contexts();
    if (pool.program != program)
        load(program);
    return (Pool){pool.jobs, pool.settings};
}

ae_address ae_pool_scratch(void)
{
    if (!pool.scratch)
        pool.scratch = mmap(NULL, (size_t)pool.settings.spes * SCRATCH_BYTES, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(pool.scratch != MAP_FAILED, "mmap");
    return AE_EFFECTIVE(pool.scratch);
}

void ae_pool_run(int jobs)
{
    order((unsigned)jobs);
    await_answer(0);
}

void ae_pool_release(void)
{
    pthread_mutex_unlock(&pool.lock);
}
