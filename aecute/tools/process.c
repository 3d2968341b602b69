/* Runs other programs, never through a shell. */
#include "aecute/tools/process.h"

#include "aecute/tools/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* A handler can reach nothing else. */
static volatile sig_atomic_t interruption, awaited;

static void interrupt(int number)
{
    interruption = number;
    if (awaited)
        kill(awaited, number);
}

void process_defer_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = interrupt}, NULL);
    }
}

bool process_is_interrupted(void)
{
    return interruption;
}

void process_end_if_interrupted(void)
{
    if (interruption) {
        signal(interruption, SIG_DFL);
        raise(interruption);
    }
}

static void remove_folder(void *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        g_unlink(file);
    }
    g_rmdir(path);
    g_free(path);
}

const char *temporary_folder(Ir *ir)
{
    g_autoptr(GError) error = NULL;
    char *path = g_dir_make_tmp("aecute-XXXXXX", &error);
    if (!path)
        tool_error("%s", error->message);
    return path ? ir_own(ir, path, remove_folder) : NULL;
}

static bool open_stream(const char *path, int flags, int *descriptor)
{
    *descriptor = path ? open(path, flags | O_CLOEXEC, 0600) : -1;
    return !path || *descriptor >= 0 || tool_error("cannot open '%s': %s", path, g_strerror(errno));
}

GPid process_start(const GPtrArray *command, Surroundings surroundings)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    if (surroundings.executable)
        g_ptr_array_add(words, (char *)surroundings.executable);
    g_ptr_array_extend(words, (GPtrArray *)command, NULL, NULL);
    g_ptr_array_add(words, NULL);
    /* make's jobserver reaches the compiler through open descriptors. */
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): GLib's flags are meant to be combined
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                        (surroundings.input ? 0 : G_SPAWN_CHILD_INHERITS_STDIN) |
                        (surroundings.executable ? G_SPAWN_FILE_AND_ARGV_ZERO : 0);
    int streams[] = {-1, -1, -1};
    GPid child = 0;
    g_autoptr(GError) error = NULL;
    if (open_stream(surroundings.input, O_RDONLY, &streams[0]) &&
        open_stream(surroundings.output, O_WRONLY | O_CREAT | O_TRUNC, &streams[1]) &&
        open_stream(surroundings.errors, O_WRONLY | O_CREAT | O_TRUNC, &streams[2]) &&
        !g_spawn_async_with_fds(NULL, (char **)words->pdata, surroundings.environment, flags, NULL, NULL, &child,
                                streams[0], streams[1], streams[2], &error))
        tool_error("%s", error->message);
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return child;
}

int process_wait_to_end(GPid child)
{
    int status = W_EXITCODE(EXIT_FAILURE, 0);
    while (child && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

int process_wait(GPid child)
{
    awaited = child;
    if (child && interruption)
        kill(child, interruption);
    int status = process_wait_to_end(child);
    awaited = 0;
    return status;
}

const char *process_describe_end(Ir *ir, int status)
{
    return WIFSIGNALED(status) ? ir_format(ir, "a signal: %s", g_strsignal(WTERMSIG(status)))
                               : ir_format(ir, "exit status %d", WEXITSTATUS(status));
}
