/* The PPE's side of the model. Each call runs the SPEs, on the caller's thread, until they have nothing left to do. */
#include "machine.h"

#include "runtime/core/record.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Another thread of the PPE has this long to end what looks like a deadlock. */
enum { PATIENCE_SECONDS = 2 };

static int fail(int error)
{
    errno = error;
    return -1;
}

static int unlock_with(int result)
{
    pthread_mutex_unlock(&ae_cell.lock);
    return result;
}

static uint64_t seed(void)
{
    const char *text = getenv("AECUTE_CELL_SEED");
    if (text && text[strspn(text, "0123456789")])
        ae_stop("AECUTE_CELL_SEED is '%s', but must be a whole number", text);
    return text ? strtoull(text, NULL, 10) : 0;
}

static Spe *new_spe(int number, unsigned flags)
{
    Spe *spe = aligned_alloc(_Alignof(Spe), sizeof *spe);
    char *local_store = aligned_alloc(AE_CELL_LINE, AE_LOCAL_STORE);
    if (!spe || !local_store)
        ae_stop("out of memory");
    *spe = (Spe){.number = number, .flags = flags, .local_store = local_store, .dice = seed() * AE_CELL_SPES + number};
    spe->channels[AE_CHANNEL_SIGNAL1].ors = flags & SPE_CFG_SIGNOTIFY1_OR;
    spe->channels[AE_CHANNEL_SIGNAL2].ors = flags & SPE_CFG_SIGNOTIFY2_OR;
    pthread_cond_init(&spe->changed, NULL);
    return spe;
}

spe_context_ptr_t spe_context_create(unsigned flags, spe_gang_context_ptr_t gang)
{
    (void)gang;
    Spe *spe = NULL;
    pthread_mutex_lock(&ae_cell.lock);
    for (int i = 0; !spe && i < AE_CELL_SPES; i++)
        if (!ae_cell.spes[i])
            spe = ae_cell.spes[i] = new_spe(i, flags);
    pthread_mutex_unlock(&ae_cell.lock);
    if (!spe)
        errno = ENOMEM;
    return spe;
}

int spe_context_destroy(spe_context_ptr_t spe)
{
    if (!spe)
        return fail(ESRCH);
    pthread_mutex_lock(&ae_cell.lock);
    if (spe->fiber)
        return unlock_with(fail(EAGAIN));
    ae_cell.spes[spe->number] = NULL;
    pthread_cond_destroy(&spe->changed);
    free(spe->local_store);
    free(spe);
    return unlock_with(0);
}

int spe_program_load(spe_context_ptr_t spe, spe_program_handle_t *program)
{
    if (!spe || !program)
        return fail(spe ? EINVAL : ESRCH);
    const AeSpuImage *image = program->elf_image;
    if (image->code_bytes > AE_LOCAL_STORE)
        ae_stop("SPE %d: a program of %u bytes overflows the local store", spe->number, image->code_bytes);
    pthread_mutex_lock(&ae_cell.lock);
    if (spe->fiber)
        return unlock_with(fail(EAGAIN));
    spe->image = image;
    spe->has_run = false;
    return unlock_with(0);
}

static void run_program(void)
{
    Spe *spe = ae_cell.running;
    spe->exit_code = spe->image->main((uintptr_t)spe, spe->arguments[0], spe->arguments[1]);
    ae_mfc_finish(ae_spe_enter());
    spe->state = SPE_STOPPED;
}

static void start(Spe *spe, void *argp, void *envp)
{
    memset(spe->local_store, AE_POISON, AE_LOCAL_STORE);
    spe->used = spe->image->code_bytes;
    spe->arguments[0] = (uintptr_t)argp;
    spe->arguments[1] = (uintptr_t)envp;
    spe->fiber = ae_fiber_new(run_program);
    spe->clock = ae_cell.clock;
    spe->has_run = true;
    spe->tolerates_races = false;
    spe->state = SPE_READY;
}

int spe_context_run(spe_context_ptr_t spe, unsigned *entry, unsigned runflags, void *argp, void *envp,
                    spe_stop_info_t *stopinfo)
{
    if (!spe)
        return fail(ESRCH);
    pthread_mutex_lock(&ae_cell.lock);
    if (!spe->image || spe->fiber || *entry != SPE_DEFAULT_ENTRY || runflags)
        return unlock_with(fail(EINVAL));
    start(spe, argp, envp);
    for (ae_cell_drive(); spe->state != SPE_STOPPED;) {
        if (spe->state != SPE_POLLING) {
            pthread_cond_wait(&spe->changed, &ae_cell.lock);
            continue;
        }
        pthread_mutex_unlock(&ae_cell.lock);
        sched_yield();
        pthread_mutex_lock(&ae_cell.lock);
        spe->state = SPE_READY;
        ae_cell_drive();
    }
    ae_fiber_free(spe->fiber);
    spe->fiber = NULL;
    if (stopinfo)
        *stopinfo = (spe_stop_info_t){.stop_reason = SPE_EXIT, .result.spe_exit_code = spe->exit_code};
    return unlock_with(0);
}

static bool all_have_run(void)
{
    for (int i = 0; i < AE_CELL_SPES; i++)
        if (ae_cell.spes[i] && (!ae_cell.spes[i]->has_run || ae_cell.spes[i]->state == SPE_POLLING))
            return false;
    return true;
}

static void wait_for(const Spe *spe, const char *what)
{
    static const char *const awaited[] = {"waits for its inbound mailbox", "waits for signal 1", "waits for signal 2",
                                          "waits for room in its outbound mailbox",
                                          "waits for room in its interrupt mailbox"};
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    uint64_t turns = ae_cell.turns;
    if (pthread_cond_timedwait(&ae_cell.changed, &ae_cell.lock, &deadline) && turns == ae_cell.turns && all_have_run())
        ae_stop("deadlock: the PPE waits for %s of SPE %d, which %s", what, spe->number,
                spe->state == SPE_BLOCKED ? awaited[spe->awaited] : "has stopped");
}

static bool must_wait(unsigned behavior, int done)
{
    return behavior == SPE_MBOX_ALL_BLOCKING || (behavior == SPE_MBOX_ANY_BLOCKING && !done);
}

static int check_mailbox_call(const Spe *spe, const unsigned *data, int count, unsigned behavior)
{
    bool is_valid = data && count > 0 && behavior >= SPE_MBOX_ALL_BLOCKING && behavior <= SPE_MBOX_ANY_NONBLOCKING;
    return !spe ? fail(ESRCH) : is_valid ? 0 : fail(EINVAL);
}

static void send(Spe *spe, AeChannel channel, unsigned value)
{
    ae_channel_deliver(spe, channel, value, ae_cell.clock + AE_PPE_LATENCY);
    ae_cell_drive();
}

int spe_in_mbox_write(spe_context_ptr_t spe, unsigned *mbox_data, int count, unsigned behavior)
{
    if (check_mailbox_call(spe, mbox_data, count, behavior))
        return -1;
    int done = 0;
    pthread_mutex_lock(&ae_cell.lock);
    while (done < count)
        if (spe->channels[AE_CHANNEL_IN_MBOX].count < ae_channel_depth(AE_CHANNEL_IN_MBOX))
            send(spe, AE_CHANNEL_IN_MBOX, mbox_data[done++]);
        else if (must_wait(behavior, done))
            wait_for(spe, "room in the inbound mailbox");
        else
            break;
    return unlock_with(done);
}

static int read_mailbox(Spe *spe, AeChannel channel, unsigned *data, int count, unsigned behavior)
{
    if (check_mailbox_call(spe, data, count, behavior))
        return -1;
    int done = 0;
    pthread_mutex_lock(&ae_cell.lock);
    while (done < count)
        if (spe->channels[channel].count) {
            data[done++] = ae_channel_take(spe, channel, &ae_cell.clock);
            ae_cell_drive();
        } else if (must_wait(behavior, done)) {
            wait_for(spe, "the interrupt mailbox");
        } else {
            break;
        }
    return unlock_with(done);
}

int spe_out_mbox_read(spe_context_ptr_t spe, unsigned *mbox_data, int count)
{
    return read_mailbox(spe, AE_CHANNEL_OUT_MBOX, mbox_data, count, SPE_MBOX_ANY_NONBLOCKING);
}

int spe_out_intr_mbox_read(spe_context_ptr_t spe, unsigned *mbox_data, int count, unsigned behavior)
{
    return read_mailbox(spe, AE_CHANNEL_OUT_INTR_MBOX, mbox_data, count, behavior);
}

/* The words that the PPE could write or read. */
static int mailbox_status(const Spe *spe, AeChannel channel)
{
    if (!spe)
        return fail(ESRCH);
    pthread_mutex_lock(&ae_cell.lock);
    int held = spe->channels[channel].count;
    return unlock_with(channel == AE_CHANNEL_IN_MBOX ? ae_channel_depth(channel) - held : held);
}

int spe_in_mbox_status(spe_context_ptr_t spe)
{
    return mailbox_status(spe, AE_CHANNEL_IN_MBOX);
}

int spe_out_mbox_status(spe_context_ptr_t spe)
{
    return mailbox_status(spe, AE_CHANNEL_OUT_MBOX);
}

int spe_out_intr_mbox_status(spe_context_ptr_t spe)
{
    return mailbox_status(spe, AE_CHANNEL_OUT_INTR_MBOX);
}

int spe_signal_write(spe_context_ptr_t spe, unsigned signal_reg, unsigned data)
{
    if (!spe || (signal_reg != SPE_SIG_NOTIFY_REG_1 && signal_reg != SPE_SIG_NOTIFY_REG_2))
        return fail(spe ? EINVAL : ESRCH);
    pthread_mutex_lock(&ae_cell.lock);
    send(spe, signal_reg == SPE_SIG_NOTIFY_REG_1 ? AE_CHANNEL_SIGNAL1 : AE_CHANNEL_SIGNAL2, data);
    return unlock_with(0);
}

void *spe_ls_area_get(spe_context_ptr_t spe)
{
    if (!spe)
        errno = ESRCH;
    return spe ? spe->local_store : NULL;
}

int spe_ls_size_get(spe_context_ptr_t spe)
{
    return spe ? AE_LOCAL_STORE : fail(ESRCH);
}

void *spe_ps_area_get(spe_context_ptr_t spe, enum ps_area area)
{
    bool is_signal_area = area == SPE_SIG_NOTIFY_1_AREA || area == SPE_SIG_NOTIFY_2_AREA;
    if (spe && is_signal_area && spe->flags & SPE_MAP_PS)
        return spe->signal_areas[area == SPE_SIG_NOTIFY_2_AREA];
    errno = !spe ? ESRCH : is_signal_area ? EACCES : EINVAL;
    return NULL;
}

int spe_cpu_info_get(int info_requested, int cpu_node)
{
    if (cpu_node > 0 || info_requested < SPE_COUNT_PHYSICAL_CPU_NODES || info_requested > SPE_COUNT_USABLE_SPES)
        return fail(EINVAL);
    return info_requested == SPE_COUNT_PHYSICAL_CPU_NODES ? 1 : AE_CELL_SPES;
}
