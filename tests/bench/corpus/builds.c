/* Builds and runs a corpus program with a stopwatch around each kernel. */
#include "tests/bench/corpus/builds.h"

#include "tests/bench/race.h"
#include "tests/bench/support.h"

#include <glib/gstdio.h>

#ifndef POLLY
#define POLLY NULL
#endif
#define HERE SOURCE_DIR "/tests/bench/corpus/kernels"

static const struct {
    const char *name, *command;
} BUILD[BUILDS] = {
    [OURS] = {"ours", "env AECUTE_CC=gcc '" AECUTE_CC "' --target=cpu -O3 -march=native -ffp-contract=off"},
    [GCC] = {"gcc", "gcc -O3 -march=native"},
    [CLANG] = {"clang", "clang-19 -O3 -march=native"},
    [WITH_POLLY] = {"polly", POLLY},
    [PLAIN] = {"plain", "gcc -O3 -march=native -ffp-contract=off"},
};

gboolean build_exists(Build build)
{
    return BUILD[build].command != NULL;
}

static char *scratch_path(const char *path, const char *suffix)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_strdup_printf(SCRATCH_DIR "/corpus-%.*s-%s", (int)strcspn(name, "."), name, suffix);
}

static time_t modified(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 ? status.st_mtime : 0;
}

static void write_timed_source(const char *path, const char *timed_path)
{
    g_autofree char *text = NULL;
    g_autoptr(GRegex) kernel = g_regex_new("AE_KERNEL\\((\\w+)\\)", 0, 0, NULL);
    GError *error = NULL;
    g_autofree char *timed = g_file_get_contents(path, &text, NULL, &error)
                                 ? g_regex_replace(kernel, text, -1, 0, "TIMED(\\1) \\0", 0, &error)
                                 : NULL;
    g_autofree char *whole =
        g_strconcat("#include <stdlib.h>\n#include \"stopwatch.h\"\n#define calloc stopwatch_calloc\n"
                    "#define main program_main\n",
                    timed, NULL);
    if (!timed || !g_file_set_contents(timed_path, whole, -1, &error))
        fail("%s", error->message);
}

void build_program(const char *path, Build build)
{
    g_autofree char *source = scratch_path(path, "timed.c"), *program = scratch_path(path, BUILD[build].name);
    g_autofree char *folder = g_path_get_dirname(path);
    if (modified(program) > MAX(MAX(modified(path), modified(HERE "/stopwatch.c")),
                                build == OURS ? MAX(modified(AECUTE_GEN), modified(AECUTE_CC)) : 0))
        return;
    write_timed_source(path, source);
    g_auto(GStrv) compiler = NULL;
    g_shell_parse_argv(BUILD[build].command, NULL, &compiler, NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)compiler);
    g_strv_builder_add_many(words, "-w", "-I", HERE, "-I", SOURCE_DIR "/aecute/include", "-I", folder, source,
                            HERE "/stopwatch.c", "-lm", "-o", program, NULL);
    g_auto(GStrv) command = g_strv_builder_end(words);
    g_free(run_command((const char *const *)command));
}

Timing *time_program(const char *path, Build build, int size, int runs)
{
    g_autofree char *program = scratch_path(path, BUILD[build].name), *times = NULL;
    g_autofree char *size_text = g_strdup_printf("%d", size), *runs_text = g_strdup_printf("%d", runs);
    g_autoptr(Timing) timing = g_new0(Timing, 1);
    timing->kernels = g_ptr_array_new_with_free_func(g_free);
    timing->seconds = g_array_new(FALSE, FALSE, sizeof(double));
    timing->launches = g_array_new(FALSE, FALSE, sizeof(double));
    int status = 0;
    double start = seconds_now();
    if (!g_spawn_sync(NULL, (char **)COMMAND(program, size_text, runs_text), NULL, 0, NULL, NULL, &timing->output,
                      &times, &status, NULL) ||
        status)
        return NULL;
    timing->wall = seconds_now() - start;
    g_auto(GStrv) words = g_strsplit_set(g_strstrip(times), " \n", -1);
    for (char **word = words; word[0] && word[1] && word[2]; word += 3) {
        double seconds = g_ascii_strtod(word[1], NULL), launches = g_ascii_strtod(word[2], NULL);
        g_array_append_val(timing->launches, launches);
        g_ptr_array_add(timing->kernels, g_strdup(word[0]));
        g_array_append_val(timing->seconds, seconds);
        timing->total += seconds;
    }
    return g_steal_pointer(&timing);
}

void timing_free(Timing *timing)
{
    g_ptr_array_unref(timing->kernels);
    g_array_unref(timing->seconds);
    g_array_unref(timing->launches);
    g_free(timing->output);
    g_free(timing);
}

char *tune_program(const char *path, int size)
{
    g_autofree char *source = scratch_path(path, "timed.c"), *folder = g_path_get_dirname(path);
    g_autofree char *size_text = g_strdup_printf("%d", size);
    const char *here = HERE, *stopwatch = HERE "/stopwatch.c";
    g_autofree char *advice =
        run_command(COMMAND(AECUTE_GEN, "--tune", "--target=cpu", "--cc=gcc", "-O3", "-march=native", "-w", "-I", here,
                            "-I", folder, source, stopwatch, "-lm", "--", size_text, "1"));
    const char *setting = strstr(advice, "\nAECUTE_TILE=");
    return g_strchomp(g_strdup(setting ? strchr(setting, '=') + 1 : ""));
}

double time_compilation(const char *path)
{
    g_autofree char *object = scratch_path(path, "compiled.o");
    double start = seconds_now();
    g_free(run_command(COMMAND("env", "AECUTE_CC=gcc", AECUTE_CC, "--target=cpu", "-O2", "-c", path, "-o", object)));
    return seconds_now() - start;
}
