/* Records a program's standard input and the files that it changes, and puts them back. */
#include "aecute/tools/replay.h"

#include "aecute/tools/cc_arguments.h"
#include "aecute/tools/tool.h"

#include <errno.h>
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name, *path;    /* as the argument has it; and with its links followed, once it exists */
    const char *before, *after; /* copies from around the first run; NULL if there was no such file */
} NamedFile;

struct Replay {
    Ir *ir;
    const char *folder, *input;
    GPtrArray *files; /* NamedFile; after the first run, only those that it changed */
    int runs;
};

static bool copy_file(const char *from, const char *to)
{
    g_autoptr(GPtrArray) command = g_ptr_array_new();
    command_add(command, "cp", "--reflink=auto", "--preserve=mode,timestamps", "--force", "--", from, to, NULL);
    return process_wait_to_end(process_start(command, (Surroundings){0})) == 0;
}

/* Sets `*copy` to NULL if there is no file. */
static bool keep_copy(const Replay *replay, NamedFile *file, const char **copy)
{
    *copy = NULL;
    if (!g_file_test(file->name, G_FILE_TEST_IS_REGULAR))
        return true;
    file->path = ir_own(replay->ir, realpath(file->name, NULL), free);
    *copy = ir_format(replay->ir, "%s/copy%d", replay->folder, ir_next_id(replay->ir));
    return file->path && copy_file(file->path, *copy);
}

static bool holds(const char *path, const char *copy)
{
    if (!copy)
        return !g_file_test(path, G_FILE_TEST_IS_REGULAR);
    g_autoptr(GMappedFile) first = g_mapped_file_new(path, false, NULL), second = g_mapped_file_new(copy, false, NULL);
    g_autoptr(GBytes) left = first ? g_mapped_file_get_bytes(first) : NULL;
    g_autoptr(GBytes) right = second ? g_mapped_file_get_bytes(second) : NULL;
    return left && right && g_bytes_equal(left, right);
}

static bool put_back(const NamedFile *file, const char *copy)
{
    if (copy)
        return copy_file(copy, file->path);
    return g_unlink(file->path) == 0 || errno == ENOENT ||
           tool_error("cannot remove '%s': %s", file->name, g_strerror(errno));
}

static void leave_first_results(void *data)
{
    const Replay *replay = data;
    FOR_EACH (NamedFile, file, replay->files)
        if (replay->runs > 1 && !holds(file->path, file->after))
            put_back(file, file->after);
}

/* A path under /dev or /proc stands for a stream, and what cannot be written will not change. */
static bool watch(Replay *replay, const char *name)
{
    bool exists = g_file_test(name, G_FILE_TEST_EXISTS);
    if (g_regex_match_simple("^/(dev/(std|fd/)|proc/)", name, G_REGEX_RAW, 0) || (exists && g_access(name, W_OK)))
        return true;
    NamedFile *file = IR_NEW(replay->ir, NamedFile, .name = name, .path = name);
    g_ptr_array_add(replay->files, file);
    return keep_copy(replay, file, &file->before);
}

Replay *replay_new(Ir *ir, char *const *arguments, const char *folder)
{
    Replay *replay = IR_NEW(ir, Replay, ir, folder, .files = ir_list(ir));
    for (; *arguments; arguments++) {
        const char *equals = strchr(*arguments, '=');
        if (!watch(replay, *arguments) || (equals && !watch(replay, equals + 1)))
            return NULL;
    }
    if (isatty(STDIN_FILENO) || !g_file_test("/dev/stdin", G_FILE_TEST_EXISTS))
        replay->input = "/dev/null";
    else if (g_file_test("/dev/stdin", G_FILE_TEST_IS_REGULAR))
        replay->input = "/dev/stdin";
    return replay;
}

/* A pipe need never end, so it is recorded only while the program runs. tee writes its copy first. */
static bool run_recording_input(Replay *replay, const GPtrArray *command, Surroundings surroundings, int *status)
{
    Ir *ir = replay->ir;
    int ends[2];
    g_autoptr(GError) error = NULL;
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, &error))
        return tool_error("%s", error->message);
    surroundings.input = ir_format(ir, "/dev/fd/%d", ends[0]);
    replay->input = ir_format(ir, "%s/input", replay->folder);
    GPtrArray *tee = ir_list(ir);
    command_add(tee, "tee", "/dev/stderr", NULL);
    GPid recorder = g_file_set_contents(replay->input, "", 0, NULL)
                        ? process_start(tee, (Surroundings){.output = replay->input,
                                                            .errors = ir_format(ir, "/dev/fd/%d", ends[1])})
                        : 0;
    GPid child = recorder ? process_start(command, surroundings) : 0;
    close(ends[0]);
    close(ends[1]);
    *status = process_wait(child);
    if (recorder)
        kill(recorder, SIGKILL);
    process_wait(recorder);
    return child;
}

static bool has_same_time(const char *path, const char *copy)
{
    GStatBuf now, then;
    return g_stat(path, &now) == 0 && g_stat(copy, &then) == 0 && now.st_mtim.tv_sec == then.st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == then.st_mtim.tv_nsec;
}

static bool keep_first_results(Replay *replay)
{
    FOR_EACH (NamedFile, file, replay->files)
        if (holds(file->name, file->before) && (!file->before || has_same_time(file->name, file->before)))
            g_ptr_array_remove(replay->files, file);
        else if (!keep_copy(replay, file, &file->after))
            return false;
    ir_own(replay->ir, replay, leave_first_results);
    return true;
}

bool replay_run(Replay *replay, const GPtrArray *command, Surroundings surroundings, int *status)
{
    if (process_is_interrupted())
        return false;
    bool is_first = !replay->runs++;
    FOR_EACH (NamedFile, file, replay->files)
        if (!is_first && !put_back(file, file->before))
            return false;
    surroundings.input = replay->input;
    GPid child = replay->input ? process_start(command, surroundings) : 0;
    *status = process_wait(child);
    bool ran = replay->input ? child : run_recording_input(replay, command, surroundings, status);
    return ran && !process_is_interrupted() && (!is_first || keep_first_results(replay));
}

GPtrArray *replay_differing_files(const Replay *replay)
{
    GPtrArray *names = ir_list(replay->ir);
    FOR_EACH (NamedFile, file, replay->files)
        if (!holds(file->path, file->after))
            g_ptr_array_add(names, (char *)file->name);
    return names;
}
